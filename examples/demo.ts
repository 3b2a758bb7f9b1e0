await import(process.argv.includes('--console') ? './console.js' : './subscription/demo.js');
