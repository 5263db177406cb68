import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Folders of tests that need other programs or more time. `npm test` leaves them to `npm run test:<folder>`. */
const slow = ["clients", "browser", "system"];

/** Folders of tests that start many of our own processes, and so belong to `npm run test:programs`. */
const programs = ["cli", "process", "runner"];

const testsIn = (folder: string) => `tests/${folder}/**/*.test.ts`;

/** Loading the server anew for each file would take a third of the run. So no test that shares it may mock a module. */
const sharingModules = { isolate: false, restoreMocks: true };

const timeouts = (ms: number) => ({ testTimeout: ms, hookTimeout: ms });

export default defineConfig({
  test: {
    globalSetup: "tests/support/global-setup.ts",
    // Tests mostly wait for Postgres, so even two cores keep two files busy.
    maxWorkers: Math.min(Math.max(availableParallelism(), 2), 6),
    projects: [
      {
        test: {
          name: "main",
          include: ["tests/**/*.test.ts"],
          exclude: [...programs, ...slow].map(testsIn),
          ...sharingModules,
          ...timeouts(30_000),
        },
      },
      { test: { name: "programs", include: programs.map(testsIn), ...sharingModules, ...timeouts(60_000) } },
      ...slow.map((name) => ({ test: { name, include: [testsIn(name)], ...timeouts(180_000) } })),
    ],
  },
});
