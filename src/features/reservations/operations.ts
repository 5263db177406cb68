export { listReservations } from "./list-reservations.ts";
export { releaseFiles } from "./release-files.ts";
export { reserveFiles } from "./reserve-files.ts";
