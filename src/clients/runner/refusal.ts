import type { Refusal } from "../../features/runs/protocol.ts";

/** Why a run cannot start, in words for whoever asked for it. */
export class Refused extends Error {
  readonly code: Refusal["code"];

  constructor(code: Refusal["code"], message: string) {
    super(message);
    this.code = code;
  }
}
