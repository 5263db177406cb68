import { homedir } from "node:os";

/** Only a shell expands `~`. An env file, a service unit or a profile passes it on as it is. */
export const expandHome = (path: string) => path.replace(/^~(?=$|[\\/])/, () => homedir());
