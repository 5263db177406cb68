import { type ComponentChildren, isValidElement } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Form, type FormProps } from "./form.tsx";
import { IconButton } from "./icon.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  /** At the side, for reading. A click outside closes it, which a form does not risk. */
  drawer?: boolean;
  children: ComponentChildren;
}

/** The browser's own modal, which holds the focus, closes on Escape and gives the focus back. */
export function Dialog({ title, onClose, children, drawer }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    dialog.current?.showModal();
    if (!drawer) dialog.current?.querySelector<HTMLElement>("input, select, textarea")?.focus();
  }, []);
  return (
    <dialog
      ref={dialog}
      class={drawer ? "drawer" : undefined}
      aria-label={title}
      closedby={drawer ? "any" : undefined}
      onClose={onClose}
    >
      <div class="dialog-head">
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={() => dialog.current?.close()} />
      </div>
      {children}
    </dialog>
  );
}

interface AskProps extends Omit<FormProps, "class"> {
  /** The text of the button that opens it. */
  button: string;
  title?: string;
  /** Makes it the view's main action. */
  main?: boolean;
}

/** A button that opens a form. If `onSubmit` gives an element, that is shown in the form's place. */
export function Ask({ button, title = button, main, onSubmit, ...form }: AskProps) {
  const [shown, show] = useState<ComponentChildren>(false);
  const submit: FormProps["onSubmit"] = async (values, key, element) => {
    const outcome = await onSubmit(values, key, element);
    if (isValidElement(outcome)) show(outcome);
    else element.closest("dialog")?.close();
  };
  return (
    <>
      <button
        type="button"
        class={main ? "primary" : undefined}
        aria-label={title.startsWith(button) ? title : undefined}
        aria-keyshortcuts={main ? "n" : undefined}
        onClick={() => show(true)}
      >
        {button}
      </button>
      {shown && (
        <Dialog title={title} onClose={() => show(false)}>
          {shown === true ? <Form {...form} onSubmit={submit} /> : <div class="form">{shown}</div>}
        </Dialog>
      )}
    </>
  );
}
