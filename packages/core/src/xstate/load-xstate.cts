declare function require(name: 'xstate'): typeof import('xstate');

// CommonJS, so that it loads on first use, and a bundler still finds it.
export = () => require('xstate');
