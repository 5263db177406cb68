// npm runs this after `npm ci`, before `npm pack`, and in the clone that it makes to install from a git URL.
import { execFileSync } from "node:child_process";
import { existsSync, lstatSync, mkdirSync, realpathSync, unlinkSync } from "node:fs";
import { join } from "node:path";

// For `npm install --global git+...`, npm means to install the clone's build tools but passes --global on. So it
// installs none, and instead links the clone, which it is about to delete, where the package is to be unpacked.
// That also wipes the dependencies it had put there, which is why package.json bundles them.
if (process.env.npm_config_global === "true" && process.env._PACOTE_NO_PREPARE_) {
  const target = join(process.env.npm_config_global_prefix, "lib", "node_modules", process.env.npm_package_name);
  if (existsSync(target) && lstatSync(target).isSymbolicLink() && realpathSync(target) === process.cwd()) {
    unlinkSync(target);
    mkdirSync(target);
  }
  const install = ["ci", "--global=false", "--prefix=.", "--include=dev", "--ignore-scripts", "--no-audit"];
  execFileSync("npm", install, { stdio: "inherit" });
}

await import("./build.mjs");
execFileSync(process.execPath, ["--import", "tsx", "scripts/write-types.ts"], { stdio: "inherit" });
