const { query } = require('./db.cjs');

exports.names = async () => (await query('select name from users')).map(({ name }) => name);
