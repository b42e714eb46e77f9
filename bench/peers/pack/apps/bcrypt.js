// Chooses among prebuilt addons by listing a folder.
const bcrypt = require('bcrypt');

bcrypt.hash('wren', '$2b$04$abcdefghijklmnopqrstuu').then((hash) => console.log(hash));
