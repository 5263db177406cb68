import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Folders of tests that need other programs or more time. `npm test` leaves them to `npm run test:<folder>`. */
const slow = ["clients", "browser", "system"];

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
          exclude: slow.map((name) => `tests/${name}/**`),
          // Loading the server anew for each file would take a third of the run. So no test here may mock a module.
          isolate: false,
          restoreMocks: true,
          ...timeouts(30_000),
        },
      },
      ...slow.map((name) => ({ test: { name, include: [`tests/${name}/**/*.test.ts`], ...timeouts(180_000) } })),
    ],
  },
});
