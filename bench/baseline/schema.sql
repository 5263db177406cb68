create table agents (
  id serial primary key,
  name text not null unique,
  last_seen timestamptz not null default now()
);

create table tokens (
  hash text primary key,
  agent_id integer not null references agents
);

create table messages (
  id serial primary key,
  sender_id integer not null references agents,
  recipient_id integer not null references agents,
  content text not null,
  sent_at timestamptz not null default now(),
  acked_at timestamptz
);

create index on messages (recipient_id, id) where acked_at is null;
