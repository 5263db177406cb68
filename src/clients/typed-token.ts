/** A token as people paste it, which is sometimes with the header's first word. */
export const bareToken = (pasted: string) => pasted.trim().replace(/^Bearer\s+/i, "");

/** Sending text that no header can carry would fail like an outage. */
export const fitsHeader = (text: string) => /^[!-~]+$/.test(text);
