export interface Linked {
  id: number;
  depends_on: number[];
}

/**
 * Gives each task a column to the right of all it depends on, and a row near theirs. Tasks that are connected get a
 * band of rows to themselves, the newest band first.
 */
export function placeTasks(tasks: Linked[]): Map<number, { column: number; row: number }> {
  const needs = new Map(tasks.map((task) => [task.id, task.depends_on]));
  const needsOf = (id: number) => needs.get(id)?.filter((other) => needs.has(other)) ?? [];
  const columns = new Map<number, number>();
  function columnOf(id: number): number {
    const column = columns.get(id) ?? Math.max(-1, ...needsOf(id).map(columnOf)) + 1;
    columns.set(id, column);
    return column;
  }

  const places = new Map<number, { column: number; row: number }>();
  let top = 0;
  for (const newest of [...needs.keys()].sort((a, b) => b - a)) {
    if (places.has(newest)) continue;
    const band = new Set([newest]);
    for (const id of band) {
      for (const other of needsOf(id)) band.add(other);
      for (const task of tasks) if (task.depends_on.includes(id)) band.add(task.id);
    }
    const bandTop = top;
    const nearRow = (id: number) => {
      const rows = needsOf(id).map((other) => places.get(other)?.row ?? bandTop);
      return rows.length > 0 ? Math.floor(rows.reduce((sum, row) => sum + row) / rows.length) : bandTop;
    };
    for (let column = 0; column <= Math.max(...[...band].map(columnOf)); column++) {
      let row = bandTop - 1;
      const inColumn = [...band].filter((id) => columnOf(id) === column);
      for (const id of inColumn.sort((a, b) => nearRow(a) - nearRow(b) || a - b)) {
        row = Math.max(row + 1, nearRow(id));
        places.set(id, { column, row });
      }
      top = Math.max(top, row + 1);
    }
  }
  return places;
}
