// Gives a program that Emscripten has built the environment variables of the Node process that runs it.
Module.preRun = [() => Object.assign(ENV, process.env)];
