/** npm passes a terminal's Ctrl-C on to a program that already got it, so one keystroke can arrive twice. */
const echoMs = 1000;

/** Resolves at the first signal to stop. A later one means "do not wait", and ends the process there and then. */
export function stopRequested() {
  return new Promise<void>((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
      process.on(signal, () => {
        firstAt ??= performance.now();
        if (performance.now() - firstAt > echoMs) process.exit(1);
        resolve();
      });
    }
  });
}
