import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import { Hono } from "hono";
import { compress } from "hono/compress";
import { etag } from "hono/etag";
import { secureHeaders } from "hono/secure-headers";
import { packageRoot } from "../core/package-root.ts";

const [self, none] = [["'self'"], ["'none'"]];

const headers = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: none,
    scriptSrc: self,
    styleSrc: self,
    imgSrc: self,
    connectSrc: self,
    baseUri: none,
    formAction: none,
    frameAncestors: none,
    // No script may turn text into markup, whatever an agent wrote.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: none,
  },
  xFrameOptions: "DENY",
  // That is for whoever runs the proxy to decide, as it binds the whole domain.
  strictTransportSecurity: false,
});

const files = {
  "/": "index.html",
  "/assets/main.js": "main.js",
  "/assets/main.css": "main.css",
  "/assets/icon.svg": "icon.svg",
};

/** The page's files, which hold no data and so need no token. */
export function dashboardRoutes() {
  const routes = new Hono();
  for (const [url, file] of Object.entries(files)) {
    routes.get(
      url,
      headers,
      compress(),
      etag(),
      (c, next) => {
        c.header("cache-control", "no-cache");
        return next();
      },
      serveStatic({ path: join(packageRoot, "dist/web", file) }),
    );
  }
  return routes;
}
