export { listAlerts } from "./list-alerts.ts";
export { listAudit } from "./list-audit.ts";
