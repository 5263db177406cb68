const paths = {
  agents: "M5 8h14v11H5zM12 8V4M9.5 13v1M14.5 13v1M2 12v3M22 12v3",
  messages: "M4 5h16v11H10l-4 4v-4H4z",
  tasks: "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
  runs: "M7 4l13 8-13 8z",
  state: "M4 6c0-3 16-3 16 0s-16 3-16 0v12c0 3 16 3 16 0V6M4 12c0 3 16 3 16 0",
  team: "M9 11a3 3 0 100-6 3 3 0 000 6zM3 20c0-7 12-7 12 0M16 5a3 3 0 010 6M18 15c2 1 3 2 3 5",
  log: "M9 6h11M9 12h11M9 18h11M4 6h1M4 12h1M4 18h1",
  theme: "M12 3a9 9 0 109 9 7 7 0 01-9-9z",
  leave: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  close: "M6 6l12 12M18 6L6 18",
};

export const Icon = ({ name }: { name: keyof typeof paths }) => (
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    <path d={paths[name]} />
  </svg>
);

export const IconButton = (props: { icon: keyof typeof paths; label: string; onClick(): void }) => (
  <button type="button" class="quiet square" aria-label={props.label} title={props.label} onClick={props.onClick}>
    <Icon name={props.icon} />
  </button>
);
