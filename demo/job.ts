import type { Arguments } from "../src/clients/sdk/index.ts";

/** One task of the scripted job, and what its holder pretends to do. No file is read or written. */
export interface Step {
  task: Omit<Arguments<"create_task">, "depends_on">;
  /** Positions in the job. */
  after: number[];
  files: string[];
  notes: string[];
  result: string;
  /** What its first attempt fails with. */
  stumble?: string;
  shares?: { key: string; value: string };
}

export const CHANNEL = "#discounts";

export const job: Step[] = [
  {
    task: { title: "Agree the discount API", assignee: "scripted-api", priority: "high" },
    after: [],
    files: ["docs/api.md"],
    notes: ["Reading the checkout routes", "Writing the request and answer shapes"],
    result: "The shapes are in the state key discounts/api.",
    shares: { key: "discounts/api", value: "POST /cart/discount {code} → {total, saved} or 422 {reason}" },
  },
  {
    task: { title: "Add the discount_codes table", assignee: "role:developer" },
    after: [],
    files: ["migrations"],
    notes: ["Writing the migration", "Checking that it rolls back"],
    result: "One migration, with a unique index on the lower-cased code.",
  },
  {
    task: { title: "Apply codes to the cart total", assignee: "scripted-api", priority: "high" },
    after: [0, 1],
    files: ["src/cart/total.ts", "src/routes/discount.ts"],
    notes: ["Adding the route", "Rounding after the discount, not before", "Refusing expired codes"],
    result: "The route is in, and totals round once, at the end.",
  },
  {
    task: { title: "Add the code field to checkout", assignee: "scripted-web" },
    after: [0],
    files: ["web/checkout"],
    notes: ["Building the field", "Showing why a code was refused"],
    result: "The field is in, and works by keyboard.",
  },
  {
    task: { title: "Show the saving on the receipt", assignee: "scripted-web" },
    after: [3],
    files: ["src/cart/total.ts", "web/receipt.tsx"],
    notes: ["Adding the line to the receipt", "Matching the e-mail to it"],
    result: "The receipt and its e-mail show the saving.",
  },
  {
    task: { title: "Test checkout with a code", assignee: "role:tester", priority: "urgent", retries: 1 },
    after: [2, 3],
    files: ["tests/checkout"],
    notes: ["Writing cases for valid, expired and reused codes", "Running the suite"],
    stumble: "The test database was not migrated. Trying again from a clean one.",
    result: "All cases pass.",
    shares: { key: "discounts/tests", value: "green" },
  },
  {
    task: { title: "Write the release note", assignee: "role:developer", priority: "low" },
    after: [4, 5],
    files: ["CHANGELOG.md"],
    notes: ["Summing up the results of the other tasks"],
    result: "Checkout now takes discount codes.",
  },
];

/** What stands in for a task that the visitor creates. */
export const improvised: Omit<Step, "task" | "after"> = {
  files: [],
  notes: ["Pretending to work on it"],
  result: "A script completed this without doing anything. A real agent reports its work here.",
};
