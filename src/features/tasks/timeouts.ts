import { alongIndexes } from "../../db/locks.ts";
import { withBoard } from "../../db/transaction.ts";
import type { Chore } from "../broker.ts";
import { openBoard } from "./board.ts";
import { timeOut } from "./moves/fail.ts";
import { selectTasks } from "./records.ts";
import { saveAtCommit } from "./save.ts";

/** Others get the board lock between two batches. */
const BATCH = 50;

export const timeOutTasks: Chore = {
  name: "time out tasks",
  everyMs: 1000,
  async run(broker) {
    const { sql } = broker.db;
    const now = broker.clock.now();
    for (;;) {
      const [first] = await alongIndexes(
        sql,
        sql<{ workspace: number }[]>`
        select workspace_id as workspace from tasks where deadline <= ${now} order by deadline limit 1`,
      );
      if (!first) return;
      await withBoard(broker.db, first.workspace, async (tx) => {
        const board = openBoard(broker, tx, first.workspace);
        const overdue = tx.sql`
          select * from (select * from tasks where deadline <= ${now} order by deadline offset 0) due
          where workspace_id = ${first.workspace} limit ${BATCH}`;
        for (const task of await selectTasks(tx.sql, overdue, { texts: true })) await timeOut(board, task);
        await saveAtCommit(board);
      });
    }
  },
};
