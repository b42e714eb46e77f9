// Reads font metrics from its own data files.
const PDFDocument = require('pdfkit');

console.log(new PDFDocument().font('Times-Bold').widthOfString('Corelode'));
