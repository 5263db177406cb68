import postgres from "postgres";

/** Any number will do, as long as the broker's other advisory locks differ from it. */
const leaseLock = 7_420_011_873;

export type Lease = Awaited<ReturnType<typeof takeLease>>;

/**
 * Marks this process as a user of the running cluster, with a shared lock on a connection of its own. Postgres thus
 * keeps the count, and a process that is killed drops out of it unaided.
 */
export async function takeLease(url: string, onLost: () => void) {
  let held = false;
  const sql = postgres(url, {
    max: 1,
    max_lifetime: null,
    idle_timeout: 0,
    connect_timeout: 5,
    onnotice: () => {},
    onclose: () => {
      if (!held) return;
      held = false;
      onLost();
    },
  });
  const close = () => {
    held = false;
    return sql.end({ timeout: 0 });
  };
  try {
    await sql`select pg_advisory_lock_shared(${leaseLock})`;
  } catch (error) {
    await close();
    throw error;
  }
  held = true;

  return {
    /** Gives the lease up. The last user runs `ifLast`, and until that is done nobody can become a new one. */
    async release(ifLast: () => Promise<void>) {
      held = false;
      const last = await sql`select pg_advisory_unlock_shared(${leaseLock})`
        .then(() => sql`select pg_try_advisory_lock(${leaseLock}) as last`)
        .then(([row]) => row?.last === true)
        // A cluster that does not answer is dying, and a stop finishes that.
        .catch(() => true);
      if (last) await ifLast();
      await close();
    },
  };
}
