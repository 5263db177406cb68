import { oneLine } from "./terminal.ts";

type Cell = string | number | undefined;

/** Columns that nobody fills are left out. Free text belongs in the last, which needs no measuring and may run long. */
export function table<Row>(rows: Row[], columns: Record<string, (row: Row) => Cell>) {
  const filled = Object.entries(columns)
    .map(([heading, cell]) => [heading.toUpperCase(), ...rows.map((row) => oneLine(String(cell(row) ?? "")))])
    .filter((cells) => cells.slice(1).some(Boolean));
  const padded = filled.map((cells) => {
    const width = cells.reduce((widest, cell) => Math.max(widest, cell.length), 0);
    return cells.map((cell) => cell.padEnd(width));
  });
  return Array.from({ length: rows.length + 1 }, (_, line) =>
    padded
      .map((cells) => cells[line])
      .join("  ")
      .trimEnd(),
  ).join("\n");
}
