import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the component tree. `use` renders its caller again whenever it changes. */
export function createStore<T>(value: T) {
  const listeners = new Set<(value: T) => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const listener of listeners) listener(next);
    },
    use() {
      const [, show] = useState(value);
      useLayoutEffect(() => {
        listeners.add(show);
        show(value);
        return () => void listeners.delete(show);
      }, []);
      return value;
    },
  };
}
