// CommonJS, so that it loads on first use, and a bundler still finds it.
export = (): typeof import('diff') => require('diff');
