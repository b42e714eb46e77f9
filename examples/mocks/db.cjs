if (!process.env.DATABASE_URL) throw new Error('Set DATABASE_URL');

exports.query = async (sql) => (await fetch(process.env.DATABASE_URL, { method: 'POST', body: sql })).json();
