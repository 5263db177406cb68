import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { useAttempt } from "./action.tsx";

/** A form's fields by name. One left empty is absent. */
export type Values = Record<string, string | undefined>;

export interface FormProps {
  /** `key` stays the same while the fields do, so that sending again after a lost answer repeats nothing. */
  onSubmit(values: Values, key: string, form: HTMLFormElement): Promise<unknown>;
  submit: string;
  danger?: boolean | undefined;
  class?: string;
  children?: ComponentChildren;
}

// `crypto.randomUUID` is missing on a plain http:// address.
const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

export function Form({ onSubmit, submit, danger, children, ...rest }: FormProps) {
  const { busy, error, attempt } = useAttempt();
  const unanswered = useRef({ fields: "", key: "" });
  async function send(form: HTMLFormElement) {
    const values = Object.fromEntries([...new FormData(form)].filter(([, value]) => value !== "")) as Values;
    const fields = JSON.stringify(values);
    if (unanswered.current.fields !== fields) unanswered.current = { fields, key: newKey() };
    await onSubmit(values, unanswered.current.key, form);
    unanswered.current.fields = "";
  }
  return (
    <form
      class={rest.class ?? "form"}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        void attempt(() => send(form));
      }}
    >
      {children}
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      <button type="submit" class={danger ? "danger" : "primary"} aria-disabled={busy}>
        {submit}
      </button>
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  hint?: ComponentChildren;
  required?: boolean;
  initial?: string | undefined;
  placeholder?: string;
  type?: "text" | "password" | "number";
  /** Makes it a text area. */
  rows?: number;
  /** Makes it a choice. */
  options?: readonly (string | { value: string; label: string })[];
  /** Offered while typing. */
  suggestions?: string[] | undefined;
}

export function Field({ label, hint, initial, rows, options, suggestions, type = "text", ...rest }: FieldProps) {
  const id = useId();
  const shared = { ...rest, id, "aria-describedby": hint ? `${id}-hint` : undefined };
  const choices = options?.map((option) => (typeof option === "string" ? { value: option, label: option } : option));
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {choices ? (
        <select {...shared}>
          {choices.map(({ value, label }) => (
            <option key={value} value={value} selected={value === initial}>
              {label}
            </option>
          ))}
        </select>
      ) : rows ? (
        <textarea {...shared} rows={rows} defaultValue={initial} />
      ) : (
        <input
          {...shared}
          type={type as "text"}
          defaultValue={initial}
          autocapitalize="none"
          autocomplete={type === "password" ? "current-password" : "off"}
          {...(suggestions && { list: `${id}-list` })}
        />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** Reports its text when typing pauses, or at once on Enter. */
export function Search({ label, onSearch }: { label: string; onSearch(text: string): void }) {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  function report({ value }: HTMLInputElement, delay: number) {
    clearTimeout(timer.current);
    timer.current = setTimeout(onSearch, delay, value);
  }
  return (
    <input
      type="search"
      aria-label={label}
      aria-keyshortcuts="/"
      placeholder={label}
      onInput={(event) => report(event.currentTarget, 200)}
      onKeyDown={(event) => event.key === "Enter" && report(event.currentTarget, 0)}
    />
  );
}
