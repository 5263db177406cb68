import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type { Result } from "../../sdk/index.ts";
import type { Live, LiveList } from "../live.ts";

export interface ViewProps {
  params: Record<string, string | undefined>;
  summary: Result<"get_summary"> | undefined;
}

interface Titled {
  title: string;
  tools?: ComponentChildren;
  children?: ComponentChildren;
}

export const Heading = ({ title, children }: Titled) => (
  <div class="heading">
    <h1>{title}</h1>
    {children}
  </div>
);

export const Section = ({ title, tools, children }: Titled) => (
  <section aria-label={title}>
    <div class="heading">
      <h2>{title}</h2>
      {tools}
    </div>
    {children}
  </section>
);

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>;

/** Shows what has loaded. After a failure the last result stays, under the reason why it may be old. */
export function Loaded<T>({ live, children }: { live: Live<T>; children(data: T): ComponentChildren }) {
  return (
    <>
      {live.error && (
        <p class="error" role="alert">
          {live.error}
        </p>
      )}
      {live.data !== undefined ? children(live.data) : !live.error && <p class="empty loading">Loading…</p>}
    </>
  );
}

export const More = ({ list, children = "Show more" }: { list: LiveList<unknown>; children?: string }) =>
  list.showMore && (
    <button type="button" class="quiet more" onClick={list.showMore}>
      {children}
    </button>
  );

interface TableProps<Row> {
  list: LiveList<Row>;
  keyOf(row: Row): string | number;
  /** Cells by heading. The first names the row, and one headed "Actions" holds its buttons. */
  columns: Record<string, (row: Row) => ComponentChildren>;
  /** The heading of the column that takes the spare width. */
  wide?: string;
  empty: ComponentChildren;
}

/** Some pages hold hundreds of rows, which take longer to draw than to fetch. */
const ROWS = 50;

/** On a phone each row becomes a card, whose cells are labelled from `data-label`. */
export function Table<Row>({ list, keyOf, columns, wide, empty }: TableProps<Row>) {
  const [drawn, setDrawn] = useState(ROWS);
  const loaded = list.data?.length ?? 0;
  function showMore() {
    if (loaded <= drawn) list.showMore?.();
    setDrawn(drawn + ROWS);
  }
  const cells = Object.entries(columns);
  const table = (rows: Row[]) => (
    <table>
      <thead>
        <tr>
          {cells.map(([label]) => (
            <th key={label} scope="col">
              <span class={label === "Actions" ? "unseen" : undefined}>{label}</span>
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.slice(0, drawn).map((row) => (
          <tr key={keyOf(row)}>
            {cells.map(([label, cell]) => (
              <td key={label} data-label={label} class={label === wide ? "wide" : undefined}>
                <div class="cell">{cell(row)}</div>
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
  return (
    <>
      <Loaded live={list}>{(rows) => (rows.length > 0 ? table(rows) : <Empty>{empty}</Empty>)}</Loaded>
      <More list={loaded > drawn || list.showMore ? { showMore } : {}} />
    </>
  );
}
