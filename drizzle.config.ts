import { defineConfig } from "drizzle-kit";

export default defineConfig({
  dialect: "postgresql",
  schema: "./drizzle",
  out: "./migrations",
  casing: "snake_case",
});
