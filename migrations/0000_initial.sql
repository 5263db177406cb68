CREATE TYPE "public"."delivery_state" AS ENUM('waiting', 'seen', 'acked', 'expired');--> statement-breakpoint
CREATE TYPE "public"."task_priority" AS ENUM('urgent', 'high', 'normal', 'low');--> statement-breakpoint
CREATE TYPE "public"."task_status" AS ENUM('blocked', 'pending', 'in_progress', 'completed', 'failed', 'cancelled');--> statement-breakpoint
CREATE TABLE "agents" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "agents_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"workspace_id" integer NOT NULL,
	"user_id" integer NOT NULL,
	"name" text NOT NULL,
	"key" text,
	"person" boolean DEFAULT false NOT NULL,
	"role" text NOT NULL,
	"strict" boolean DEFAULT false NOT NULL,
	"automatic" boolean DEFAULT false NOT NULL,
	"status" text DEFAULT 'idle' NOT NULL,
	"note" text,
	"repo" text,
	"metadata" json,
	"session" text,
	"last_seen" timestamp with time zone NOT NULL,
	"left_at" timestamp with time zone,
	"paused_at" timestamp with time zone,
	"standing_on" integer
);
--> statement-breakpoint
CREATE TABLE "displaced_sessions" (
	"user_id" integer NOT NULL,
	"session" text NOT NULL,
	"agent" text NOT NULL,
	"at" timestamp with time zone NOT NULL,
	CONSTRAINT "displaced_sessions_user_id_session_pk" PRIMARY KEY("user_id","session")
);
--> statement-breakpoint
CREATE TABLE "idempotency_keys" (
	"agent_id" integer NOT NULL,
	"operation" text NOT NULL,
	"key" text NOT NULL,
	"fingerprint" text NOT NULL,
	"result" json NOT NULL,
	"at" timestamp with time zone NOT NULL,
	CONSTRAINT "idempotency_keys_agent_id_operation_key_pk" PRIMARY KEY("agent_id","operation","key")
);
--> statement-breakpoint
CREATE TABLE "counters" (
	"workspace_id" integer NOT NULL,
	"name" text NOT NULL,
	"value" bigint NOT NULL,
	CONSTRAINT "counters_workspace_id_name_pk" PRIMARY KEY("workspace_id","name")
);
--> statement-breakpoint
CREATE TABLE "secrets" (
	"name" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tokens" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "tokens_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"workspace_id" integer NOT NULL,
	"number" bigint NOT NULL,
	"user_id" integer NOT NULL,
	"hash" text,
	"scope" text NOT NULL,
	"kind" text NOT NULL,
	"agent_id" integer,
	"parent_id" integer,
	"label" text,
	"created_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone,
	"revoked_at" timestamp with time zone,
	CONSTRAINT "tokens_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "users_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"workspace_id" integer NOT NULL,
	"name" text NOT NULL,
	"key" text,
	"created_at" timestamp with time zone NOT NULL,
	"removed_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "workspaces" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "workspaces_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"name" text NOT NULL,
	"key" text NOT NULL,
	"paused_at" timestamp with time zone,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "workspaces_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "channel_members" (
	"channel_id" integer NOT NULL,
	"agent_id" integer NOT NULL,
	"wake" boolean NOT NULL,
	CONSTRAINT "channel_members_channel_id_agent_id_pk" PRIMARY KEY("channel_id","agent_id")
);
--> statement-breakpoint
CREATE TABLE "channels" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "channels_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"workspace_id" integer NOT NULL,
	"name" text NOT NULL,
	"key" text NOT NULL,
	"purpose" text,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sign_in_links" (
	"hash" text PRIMARY KEY NOT NULL,
	"workspace_id" integer NOT NULL,
	"token_id" integer NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"signed_until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "invites" (
	"workspace_id" integer NOT NULL,
	"id" bigint NOT NULL,
	"user_id" integer NOT NULL,
	"hash" text NOT NULL,
	"token_id" integer NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	CONSTRAINT "invites_workspace_id_id_pk" PRIMARY KEY("workspace_id","id"),
	CONSTRAINT "invites_hash_unique" UNIQUE("hash")
);
--> statement-breakpoint
CREATE TABLE "inbox" (
	"workspace_id" integer NOT NULL,
	"message_id" bigint NOT NULL,
	"agent_id" integer NOT NULL,
	"state" "delivery_state" DEFAULT 'waiting' NOT NULL,
	"direct" boolean NOT NULL,
	"wakes" boolean NOT NULL,
	"expires_at" timestamp with time zone,
	"topic" text,
	CONSTRAINT "inbox_workspace_id_message_id_agent_id_pk" PRIMARY KEY("workspace_id","message_id","agent_id")
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"workspace_id" integer NOT NULL,
	"id" bigint NOT NULL,
	"sender_id" integer,
	"sender_user_id" integer,
	"sender" text NOT NULL,
	"owner" text NOT NULL,
	"address" text NOT NULL,
	"direct" boolean NOT NULL,
	"recipient_id" integer,
	"recipient_user_id" integer,
	"held_for" text,
	"channel_id" integer,
	"content" text NOT NULL,
	"folded" text,
	"size" integer NOT NULL,
	"type" text,
	"reply_to" bigint,
	"thread_id" bigint,
	"sent_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone,
	CONSTRAINT "messages_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
CREATE TABLE "alerts" (
	"workspace_id" integer NOT NULL,
	"id" bigint NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"kind" text NOT NULL,
	"text" text NOT NULL,
	"user_id" integer,
	"agent" text,
	"post_at" timestamp with time zone,
	"attempts" integer DEFAULT 0 NOT NULL,
	CONSTRAINT "alerts_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
CREATE TABLE "audit_log" (
	"workspace_id" integer NOT NULL,
	"id" bigint NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"actor" text NOT NULL,
	"action" text NOT NULL,
	"details" json NOT NULL,
	CONSTRAINT "audit_log_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
CREATE TABLE "reservations" (
	"workspace_id" integer NOT NULL,
	"agent_id" integer NOT NULL,
	"repo" text,
	"path" text collate "C" NOT NULL,
	"reason" text,
	"expires_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "runners" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "runners_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"workspace_id" integer NOT NULL,
	"user_id" integer NOT NULL,
	"token_id" integer NOT NULL,
	"key" text NOT NULL,
	"boot" text NOT NULL,
	"name" text NOT NULL,
	"machine" text NOT NULL,
	"profiles" json NOT NULL,
	"profiles_path" text NOT NULL,
	"profiles_error" text,
	"last_seen" timestamp with time zone NOT NULL,
	"connected_until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"workspace_id" integer NOT NULL,
	"id" bigint NOT NULL,
	"ticket" text NOT NULL,
	"runner_id" integer NOT NULL,
	"runner" text NOT NULL,
	"user_id" integer NOT NULL,
	"profile" text NOT NULL,
	"name" text NOT NULL,
	"agent_id" integer,
	"token_id" integer,
	"spawner_id" integer NOT NULL,
	"spawner_user_id" integer NOT NULL,
	"spawned_by" text NOT NULL,
	"on_demand" boolean NOT NULL,
	"task" text NOT NULL,
	"cwd" text,
	"window_folder" text,
	"status" text NOT NULL,
	"pid" integer,
	"stop_requested" boolean DEFAULT false NOT NULL,
	"refusal" json,
	"outcome" json,
	"late" boolean DEFAULT false NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"deadline" timestamp with time zone NOT NULL,
	"ended_at" timestamp with time zone,
	CONSTRAINT "runs_workspace_id_id_pk" PRIMARY KEY("workspace_id","id"),
	CONSTRAINT "runs_ticket_unique" UNIQUE("ticket")
);
--> statement-breakpoint
CREATE TABLE "state" (
	"workspace_id" integer NOT NULL,
	"key" text collate "C" NOT NULL,
	"value" text,
	"version" bigint NOT NULL,
	"updated_by" text NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone,
	CONSTRAINT "state_workspace_id_key_pk" PRIMARY KEY("workspace_id","key")
);
--> statement-breakpoint
CREATE TABLE "subscriptions" (
	"token_id" integer NOT NULL,
	"session" text NOT NULL,
	"agent_id" integer NOT NULL,
	"uri" text NOT NULL,
	"used_at" timestamp with time zone NOT NULL,
	CONSTRAINT "subscriptions_token_id_session_agent_id_pk" PRIMARY KEY("token_id","session","agent_id")
);
--> statement-breakpoint
CREATE TABLE "task_blockers" (
	"workspace_id" integer NOT NULL,
	"blocker_id" bigint NOT NULL,
	"task_id" bigint NOT NULL,
	CONSTRAINT "task_blockers_workspace_id_blocker_id_task_id_pk" PRIMARY KEY("workspace_id","blocker_id","task_id")
);
--> statement-breakpoint
CREATE TABLE "task_counts" (
	"workspace_id" integer NOT NULL,
	"status" "task_status" NOT NULL,
	"total" integer NOT NULL,
	CONSTRAINT "task_counts_workspace_id_status_pk" PRIMARY KEY("workspace_id","status")
);
--> statement-breakpoint
CREATE TABLE "task_events" (
	"workspace_id" integer NOT NULL,
	"task_id" bigint NOT NULL,
	"id" bigint NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"actor" text NOT NULL,
	"change" text NOT NULL,
	"note" text,
	CONSTRAINT "task_events_workspace_id_task_id_id_pk" PRIMARY KEY("workspace_id","task_id","id")
);
--> statement-breakpoint
CREATE TABLE "tasks" (
	"workspace_id" integer NOT NULL,
	"id" bigint NOT NULL,
	"title" text NOT NULL,
	"status" "task_status" NOT NULL,
	"priority" "task_priority" NOT NULL,
	"creator_id" integer NOT NULL,
	"assignee_id" integer,
	"assigner_id" integer,
	"for_role" text,
	"queue" text NOT NULL,
	"depends_on" bigint[] NOT NULL,
	"blocked_by" bigint[] NOT NULL,
	"retries" integer NOT NULL,
	"timeout_ms" bigint,
	"attempt" integer NOT NULL,
	"failures" integer NOT NULL,
	"losses" integer NOT NULL,
	"finishes" json NOT NULL,
	"deadline" timestamp with time zone,
	"moved_at" timestamp with time zone NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"description" text,
	"result" text,
	"metadata" json,
	CONSTRAINT "tasks_workspace_id_id_pk" PRIMARY KEY("workspace_id","id")
);
--> statement-breakpoint
CREATE TABLE "wakes" (
	"agent_id" integer PRIMARY KEY NOT NULL,
	"in_a_row" integer DEFAULT 0 NOT NULL,
	"alerted" boolean DEFAULT false NOT NULL,
	"woken" bigint DEFAULT 0 NOT NULL,
	"mentioned" bigint DEFAULT 0 NOT NULL,
	"reset_by" bigint DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "windows" (
	"workspace_id" integer NOT NULL,
	"user_id" integer NOT NULL,
	"session" text NOT NULL,
	"machine" text NOT NULL,
	"folder" text NOT NULL,
	"pid" integer NOT NULL,
	"state" text NOT NULL,
	"seen_at" timestamp with time zone NOT NULL,
	"wakeable_until" timestamp with time zone,
	"rung_at" timestamp with time zone,
	"person_mentioned" bigint DEFAULT 0 NOT NULL,
	"leave_at" timestamp with time zone,
	CONSTRAINT "windows_user_id_session_pk" PRIMARY KEY("user_id","session")
);
--> statement-breakpoint
ALTER TABLE "agents" ADD CONSTRAINT "agents_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "agents" ADD CONSTRAINT "agents_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "displaced_sessions" ADD CONSTRAINT "displaced_sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "counters" ADD CONSTRAINT "counters_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "tokens" ADD CONSTRAINT "tokens_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "users" ADD CONSTRAINT "users_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "channel_members" ADD CONSTRAINT "channel_members_channel_id_channels_id_fk" FOREIGN KEY ("channel_id") REFERENCES "public"."channels"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "channel_members" ADD CONSTRAINT "channel_members_agent_id_agents_id_fk" FOREIGN KEY ("agent_id") REFERENCES "public"."agents"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "channels" ADD CONSTRAINT "channels_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sign_in_links" ADD CONSTRAINT "sign_in_links_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "invites" ADD CONSTRAINT "invites_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "invites" ADD CONSTRAINT "invites_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "invites" ADD CONSTRAINT "invites_token_id_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "public"."tokens"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "audit_log" ADD CONSTRAINT "audit_log_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reservations" ADD CONSTRAINT "reservations_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reservations" ADD CONSTRAINT "reservations_agent_id_agents_id_fk" FOREIGN KEY ("agent_id") REFERENCES "public"."agents"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runners" ADD CONSTRAINT "runners_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runners" ADD CONSTRAINT "runners_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "runs" ADD CONSTRAINT "runs_spawner_user_id_users_id_fk" FOREIGN KEY ("spawner_user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "state" ADD CONSTRAINT "state_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "subscriptions" ADD CONSTRAINT "subscriptions_token_id_tokens_id_fk" FOREIGN KEY ("token_id") REFERENCES "public"."tokens"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "subscriptions" ADD CONSTRAINT "subscriptions_agent_id_agents_id_fk" FOREIGN KEY ("agent_id") REFERENCES "public"."agents"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "wakes" ADD CONSTRAINT "wakes_agent_id_agents_id_fk" FOREIGN KEY ("agent_id") REFERENCES "public"."agents"("id") ON DELETE cascade ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "windows" ADD CONSTRAINT "windows_workspace_id_workspaces_id_fk" FOREIGN KEY ("workspace_id") REFERENCES "public"."workspaces"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "windows" ADD CONSTRAINT "windows_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE UNIQUE INDEX "agents_name" ON "agents" USING btree ("workspace_id","key");--> statement-breakpoint
CREATE UNIQUE INDEX "agents_session" ON "agents" USING btree ("session","user_id") WHERE "agents"."session" is not null;--> statement-breakpoint
CREATE INDEX "agents_standing" ON "agents" USING btree ("standing_on") WHERE "agents"."standing_on" is not null;--> statement-breakpoint
CREATE INDEX "agents_user" ON "agents" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "agents_present" ON "agents" USING btree ("workspace_id",lower("role")) WHERE "agents"."left_at" is null and not "agents"."person";--> statement-breakpoint
CREATE INDEX "agents_left" ON "agents" USING btree ("left_at") WHERE "agents"."left_at" is not null and "agents"."key" is not null;--> statement-breakpoint
CREATE INDEX "displaced_sessions_age" ON "displaced_sessions" USING btree ("at");--> statement-breakpoint
CREATE INDEX "idempotency_keys_age" ON "idempotency_keys" USING btree ("at");--> statement-breakpoint
CREATE UNIQUE INDEX "tokens_number" ON "tokens" USING btree ("workspace_id","number");--> statement-breakpoint
CREATE INDEX "tokens_user" ON "tokens" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "tokens_parent" ON "tokens" USING btree ("parent_id");--> statement-breakpoint
CREATE INDEX "tokens_agent" ON "tokens" USING btree ("agent_id");--> statement-breakpoint
CREATE UNIQUE INDEX "users_name" ON "users" USING btree ("workspace_id","key");--> statement-breakpoint
CREATE INDEX "channel_members_agent" ON "channel_members" USING btree ("agent_id");--> statement-breakpoint
CREATE UNIQUE INDEX "channels_name" ON "channels" USING btree ("workspace_id","key");--> statement-breakpoint
CREATE INDEX "sign_in_links_expiring" ON "sign_in_links" USING btree ("expires_at");--> statement-breakpoint
CREATE INDEX "inbox_unread" ON "inbox" USING btree ("agent_id","state","direct" DESC NULLS FIRST,"message_id","expires_at") WHERE "inbox"."state" in ('waiting', 'seen');--> statement-breakpoint
CREATE INDEX "inbox_expiring" ON "inbox" USING btree ("expires_at") WHERE "inbox"."state" in ('waiting', 'seen') and "inbox"."expires_at" is not null;--> statement-breakpoint
CREATE INDEX "inbox_topic" ON "inbox" USING btree ("topic","workspace_id") WHERE "inbox"."state" in ('waiting', 'seen') and "inbox"."topic" is not null;--> statement-breakpoint
CREATE INDEX "messages_channel" ON "messages" USING btree ("channel_id","id") WHERE "messages"."channel_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_age" ON "messages" USING btree ("workspace_id","sent_at","id") WHERE "messages"."sent_at" is not null;--> statement-breakpoint
CREATE INDEX "messages_group" ON "messages" USING btree ("workspace_id","id") WHERE not "messages"."direct";--> statement-breakpoint
CREATE INDEX "messages_from" ON "messages" USING btree ("sender_user_id","id") WHERE "messages"."direct" and "messages"."sender_user_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_to" ON "messages" USING btree ("recipient_user_id","id") WHERE "messages"."recipient_user_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_pair" ON "messages" USING btree ("recipient_id","sender_id","id") WHERE "messages"."recipient_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_thread" ON "messages" USING btree ("workspace_id","thread_id","id") WHERE "messages"."thread_id" is not null;--> statement-breakpoint
CREATE INDEX "messages_held" ON "messages" USING btree ("workspace_id","held_for") WHERE "messages"."held_for" is not null;--> statement-breakpoint
CREATE INDEX "alerts_to_post" ON "alerts" USING btree ("post_at") WHERE "alerts"."post_at" is not null;--> statement-breakpoint
CREATE INDEX "reservations_path" ON "reservations" USING btree ("workspace_id","path");--> statement-breakpoint
CREATE INDEX "reservations_agent" ON "reservations" USING btree ("agent_id");--> statement-breakpoint
CREATE INDEX "reservations_expiring" ON "reservations" USING btree ("expires_at");--> statement-breakpoint
CREATE UNIQUE INDEX "runners_key" ON "runners" USING btree ("user_id","key");--> statement-breakpoint
CREATE INDEX "runners_workspace" ON "runners" USING btree ("workspace_id");--> statement-breakpoint
CREATE INDEX "runs_live" ON "runs" USING btree ("workspace_id","runner_id") WHERE "runs"."ended_at" is null;--> statement-breakpoint
CREATE INDEX "runs_agent" ON "runs" USING btree ("agent_id","id");--> statement-breakpoint
CREATE INDEX "runs_user" ON "runs" USING btree ("user_id","id");--> statement-breakpoint
CREATE INDEX "runs_spawner" ON "runs" USING btree ("spawner_user_id","id");--> statement-breakpoint
CREATE INDEX "runs_agentless" ON "runs" USING btree ("workspace_id",lower("name"),"id") WHERE "runs"."agent_id" is null;--> statement-breakpoint
CREATE INDEX "runs_halted" ON "runs" USING btree ("agent_id","ended_at") WHERE "runs"."stop_requested" or "runs"."refusal" is not null;--> statement-breakpoint
CREATE INDEX "state_live" ON "state" USING btree ("workspace_id","key") WHERE "state"."value" is not null;--> statement-breakpoint
CREATE INDEX "state_expiring" ON "state" USING btree ("expires_at") WHERE "state"."expires_at" is not null;--> statement-breakpoint
CREATE INDEX "subscriptions_agent" ON "subscriptions" USING btree ("agent_id");--> statement-breakpoint
CREATE INDEX "tasks_ready" ON "tasks" USING btree ("workspace_id","queue","priority","id") WHERE "tasks"."status" = 'pending';--> statement-breakpoint
CREATE INDEX "tasks_status" ON "tasks" USING btree ("workspace_id","status","id") WHERE "tasks"."id" > 0;--> statement-breakpoint
CREATE INDEX "tasks_queue" ON "tasks" USING btree ("workspace_id","queue","status","id") WHERE "tasks"."queue" is not null;--> statement-breakpoint
CREATE INDEX "tasks_creator" ON "tasks" USING btree ("creator_id","status","id") WHERE "tasks"."creator_id" is not null;--> statement-breakpoint
CREATE INDEX "tasks_role" ON "tasks" USING btree ("workspace_id",lower("for_role"),"status","id") WHERE "tasks"."for_role" is not null;--> statement-breakpoint
CREATE INDEX "tasks_completed" ON "tasks" USING btree ("workspace_id","moved_at") WHERE "tasks"."status" = 'completed';--> statement-breakpoint
CREATE INDEX "tasks_deadline" ON "tasks" USING btree ("deadline") WHERE "tasks"."deadline" is not null;--> statement-breakpoint
CREATE INDEX "windows_place" ON "windows" USING btree ("user_id","machine");--> statement-breakpoint
CREATE INDEX "windows_leaving" ON "windows" USING btree ("leave_at") WHERE "windows"."leave_at" is not null;