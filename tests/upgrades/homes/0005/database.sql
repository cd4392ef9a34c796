BEGIN TRANSACTION;
CREATE TABLE ab_api_key (
	id INTEGER NOT NULL, 
	uuid VARCHAR(36) NOT NULL, 
	name VARCHAR(256) NOT NULL, 
	key_hash VARCHAR(256) NOT NULL, 
	lookup_hash VARCHAR(256), 
	key_prefix VARCHAR(16) NOT NULL, 
	user_id INTEGER NOT NULL, 
	scopes TEXT, 
	active BOOLEAN NOT NULL, 
	created_on DATETIME, 
	expires_on DATETIME, 
	revoked_on DATETIME, 
	last_used_on DATETIME, 
	CONSTRAINT pk_ab_api_key PRIMARY KEY (id), 
	CONSTRAINT fk_ab_api_key_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE, 
	CONSTRAINT uq_ab_api_key_lookup_hash UNIQUE (lookup_hash), 
	CONSTRAINT uq_ab_api_key_uuid UNIQUE (uuid)
);
CREATE TABLE ab_group (
	id INTEGER NOT NULL, 
	name VARCHAR(100) NOT NULL, 
	label VARCHAR(150), 
	description VARCHAR(512), 
	CONSTRAINT pk_ab_group PRIMARY KEY (id), 
	CONSTRAINT uq_ab_group_name UNIQUE (name)
);
CREATE TABLE ab_group_role (
	id INTEGER NOT NULL, 
	group_id INTEGER, 
	role_id INTEGER, 
	CONSTRAINT pk_ab_group_role PRIMARY KEY (id), 
	CONSTRAINT fk_ab_group_role_group_id FOREIGN KEY(group_id) REFERENCES ab_group (id) ON DELETE CASCADE, 
	CONSTRAINT fk_ab_group_role_role_id FOREIGN KEY(role_id) REFERENCES ab_role (id) ON DELETE CASCADE, 
	CONSTRAINT uq_ab_group_role_group_id_role_id UNIQUE (group_id, role_id)
);
CREATE TABLE ab_permission (
	id INTEGER NOT NULL, 
	name VARCHAR(100) NOT NULL, 
	CONSTRAINT pk_ab_permission PRIMARY KEY (id), 
	CONSTRAINT uq_ab_permission_name UNIQUE (name)
);
CREATE TABLE ab_permission_view (
	id INTEGER NOT NULL, 
	permission_id INTEGER NOT NULL, 
	view_menu_id INTEGER NOT NULL, 
	CONSTRAINT pk_ab_permission_view PRIMARY KEY (id), 
	CONSTRAINT fk_ab_permission_view_permission_id FOREIGN KEY(permission_id) REFERENCES ab_permission (id), 
	CONSTRAINT fk_ab_permission_view_view_menu_id FOREIGN KEY(view_menu_id) REFERENCES ab_view_menu (id), 
	CONSTRAINT uq_ab_permission_view_permission_id_view_menu_id UNIQUE (permission_id, view_menu_id)
);
CREATE TABLE ab_permission_view_role (
	id INTEGER NOT NULL, 
	permission_view_id INTEGER, 
	role_id INTEGER, 
	CONSTRAINT pk_ab_permission_view_role PRIMARY KEY (id), 
	CONSTRAINT fk_ab_permission_view_role_permission_view_id FOREIGN KEY(permission_view_id) REFERENCES ab_permission_view (id) ON DELETE CASCADE, 
	CONSTRAINT fk_ab_permission_view_role_role_id FOREIGN KEY(role_id) REFERENCES ab_role (id) ON DELETE CASCADE, 
	CONSTRAINT uq_ab_permission_view_role_permission_view_id_role_id UNIQUE (permission_view_id, role_id)
);
CREATE TABLE ab_register_user (
	id INTEGER NOT NULL, 
	first_name VARCHAR(64) NOT NULL, 
	last_name VARCHAR(64) NOT NULL, 
	username VARCHAR(128) NOT NULL, 
	password VARCHAR(256), 
	email VARCHAR(320) NOT NULL, 
	registration_date DATETIME, 
	registration_hash VARCHAR(256), 
	CONSTRAINT pk_ab_register_user PRIMARY KEY (id), 
	CONSTRAINT uq_ab_register_user_email UNIQUE (email), 
	CONSTRAINT uq_ab_register_user_username UNIQUE (username)
);
CREATE TABLE ab_role (
	id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_ab_role PRIMARY KEY (id), 
	CONSTRAINT uq_ab_role_name UNIQUE (name)
);
INSERT INTO "ab_role" VALUES(1,'Admin');
INSERT INTO "ab_role" VALUES(2,'User');
CREATE TABLE ab_user (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	first_name VARCHAR(64) NOT NULL, 
	last_name VARCHAR(64) NOT NULL, 
	username VARCHAR(128) NOT NULL, 
	password VARCHAR(256), 
	active BOOLEAN, 
	email VARCHAR(320) NOT NULL, 
	last_login DATETIME, 
	login_count INTEGER, 
	fail_login_count INTEGER, 
	created_on DATETIME, 
	changed_on DATETIME, 
	created_by_fk INTEGER, 
	changed_by_fk INTEGER, 
	CONSTRAINT fk_ab_user_changed_by_fk FOREIGN KEY(changed_by_fk) REFERENCES ab_user (id), 
	CONSTRAINT fk_ab_user_created_by_fk FOREIGN KEY(created_by_fk) REFERENCES ab_user (id), 
	CONSTRAINT uq_ab_user_email UNIQUE (email), 
	CONSTRAINT uq_ab_user_username UNIQUE (username)
);
INSERT INTO "ab_user" VALUES(1,'Admin','User','admin','scrypt:32768:8:1$BWiaILyOCE06Ghio$fe899a369aa0a75ffcca4ea5d73ef82bd665ecfb06f8ab2071218005dce8eadd7ce198571de3c2ae8d5a04aaeee53336b42d5c2719781dbd7d577aa60f7a6505',1,'admin@example.org',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE ab_user_group (
	id INTEGER NOT NULL, 
	user_id INTEGER, 
	group_id INTEGER, 
	CONSTRAINT pk_ab_user_group PRIMARY KEY (id), 
	CONSTRAINT fk_ab_user_group_group_id FOREIGN KEY(group_id) REFERENCES ab_group (id) ON DELETE CASCADE, 
	CONSTRAINT fk_ab_user_group_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE, 
	CONSTRAINT uq_ab_user_group_user_id_group_id UNIQUE (user_id, group_id)
);
CREATE TABLE ab_user_role (
	id INTEGER NOT NULL, 
	user_id INTEGER, 
	role_id INTEGER, 
	CONSTRAINT pk_ab_user_role PRIMARY KEY (id), 
	CONSTRAINT fk_ab_user_role_role_id FOREIGN KEY(role_id) REFERENCES ab_role (id) ON DELETE CASCADE, 
	CONSTRAINT fk_ab_user_role_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE, 
	CONSTRAINT uq_ab_user_role_user_id_role_id UNIQUE (user_id, role_id)
);
INSERT INTO "ab_user_role" VALUES(1,1,1);
CREATE TABLE ab_view_menu (
	id INTEGER NOT NULL, 
	name VARCHAR(250) NOT NULL, 
	CONSTRAINT pk_ab_view_menu PRIMARY KEY (id), 
	CONSTRAINT uq_ab_view_menu_name UNIQUE (name)
);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0005');
CREATE TABLE alert (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	occasion VARCHAR(128) NOT NULL, 
	project_id INTEGER NOT NULL, 
	pipeline_id INTEGER, 
	pipeline_name VARCHAR(64) NOT NULL, 
	event VARCHAR(32) NOT NULL, 
	subject VARCHAR(253) NOT NULL, 
	run_uid VARCHAR(36), 
	attempt INTEGER, 
	node_id VARCHAR(264), 
	schedule_id BIGINT, 
	slot_at DATETIME, 
	runner_id INTEGER, 
	cause TEXT NOT NULL, 
	next_step TEXT, 
	log TEXT, 
	created_at DATETIME NOT NULL, 
	routed BOOLEAN NOT NULL, 
	CONSTRAINT fk_alert_pipeline_id FOREIGN KEY(pipeline_id) REFERENCES pipeline (id) ON DELETE SET NULL, 
	CONSTRAINT fk_alert_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alert_runner_id FOREIGN KEY(runner_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT uq_alert_occasion UNIQUE (occasion)
);
CREATE TABLE alert_channel (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	host TEXT NOT NULL, 
	encrypted_url TEXT NOT NULL, 
	encrypted_secret TEXT, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT fk_alert_channel_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_alert_channel_project_id_name UNIQUE (project_id, name)
);
INSERT INTO "alert_channel" VALUES(1,1,'ops','webhook','alerts.example.org','gAAAAABrNGUXHYjG-p-tp-VjIXrVK7VfeW3vBl8mFv4tZIdHFvWm4WFf2gsMKbWkFkwH0gqGq7bbMA0Xm1P63tYA4jywbzeFluX295NOGLIRgHFA-CxIqLA=','gAAAAABrNGUXpHIdQMkQwJVjBC5eTNt8gZuCnxXaTHk_bzcnD9ADIL2VubeQyQ5L25RlmfSUELS8sEQiTCqLYrPL7UcF0JLi0Ptx7aZ4YXTCPhdmRwFaK6I=','2026-12-30 01:57:43.016027','2026-12-30 01:57:43.016036');
CREATE TABLE alert_delivery (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uid VARCHAR(36) NOT NULL, 
	project_id INTEGER NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	channel_id INTEGER, 
	user_id INTEGER, 
	receiver VARCHAR(128) NOT NULL, 
	event VARCHAR(32) NOT NULL, 
	alert_count INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	planned_at DATETIME NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	due_at DATETIME, 
	claims INTEGER NOT NULL, 
	failures INTEGER NOT NULL, 
	history TEXT, 
	CONSTRAINT fk_alert_delivery_channel_id FOREIGN KEY(channel_id) REFERENCES alert_channel (id) ON DELETE SET NULL, 
	CONSTRAINT fk_alert_delivery_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alert_delivery_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT uq_alert_delivery_uid UNIQUE (uid)
);
CREATE TABLE alert_delivery_part (
	delivery_id INTEGER NOT NULL, 
	alert_id INTEGER NOT NULL, 
	CONSTRAINT pk_alert_delivery_part PRIMARY KEY (delivery_id, alert_id), 
	CONSTRAINT fk_alert_delivery_part_alert_id FOREIGN KEY(alert_id) REFERENCES alert (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alert_delivery_part_delivery_id FOREIGN KEY(delivery_id) REFERENCES alert_delivery (id) ON DELETE CASCADE
);
CREATE TABLE alert_notice (
	alert_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	is_read BOOLEAN NOT NULL, 
	CONSTRAINT pk_alert_notice PRIMARY KEY (alert_id, user_id), 
	CONSTRAINT fk_alert_notice_alert_id FOREIGN KEY(alert_id) REFERENCES alert (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alert_notice_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE
);
CREATE TABLE alert_rule (
	id INTEGER NOT NULL, 
	pipeline_id INTEGER NOT NULL, 
	event VARCHAR(32) NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	scheduled_only BOOLEAN NOT NULL, 
	after_seconds INTEGER, 
	memory_percent INTEGER, 
	creator BOOLEAN NOT NULL, 
	runner BOOLEAN NOT NULL, 
	email BOOLEAN NOT NULL, 
	CONSTRAINT pk_alert_rule PRIMARY KEY (id), 
	CONSTRAINT fk_alert_rule_pipeline_id FOREIGN KEY(pipeline_id) REFERENCES pipeline (id) ON DELETE CASCADE, 
	CONSTRAINT uq_alert_rule_pipeline_id_event UNIQUE (pipeline_id, event)
);
INSERT INTO "alert_rule" VALUES(1,2,'running_long',1,0,7200,NULL,1,1,1);
CREATE TABLE alert_rule_channel (
	rule_id INTEGER NOT NULL, 
	channel_id INTEGER NOT NULL, 
	CONSTRAINT pk_alert_rule_channel PRIMARY KEY (rule_id, channel_id), 
	CONSTRAINT fk_alert_rule_channel_channel_id FOREIGN KEY(channel_id) REFERENCES alert_channel (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alert_rule_channel_rule_id FOREIGN KEY(rule_id) REFERENCES alert_rule (id) ON DELETE CASCADE
);
INSERT INTO "alert_rule_channel" VALUES(1,1);
CREATE TABLE alert_rule_member (
	rule_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	CONSTRAINT pk_alert_rule_member PRIMARY KEY (rule_id, user_id), 
	CONSTRAINT fk_alert_rule_member_rule_id FOREIGN KEY(rule_id) REFERENCES alert_rule (id) ON DELETE CASCADE, 
	CONSTRAINT fk_alert_rule_member_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE
);
INSERT INTO "alert_rule_member" VALUES(1,1);
CREATE TABLE api_token (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	user_id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	digest VARCHAR(64) NOT NULL, 
	hint VARCHAR(16) NOT NULL, 
	created_at DATETIME NOT NULL, 
	expires_at DATETIME, 
	CONSTRAINT fk_api_token_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE, 
	CONSTRAINT uq_api_token_digest UNIQUE (digest)
);
CREATE TABLE audit_entry (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DATETIME NOT NULL, 
	user_id BIGINT, 
	username VARCHAR(128) NOT NULL, 
	project_id BIGINT, 
	action VARCHAR(64) NOT NULL, 
	target TEXT NOT NULL, 
	details TEXT NOT NULL
);
INSERT INTO "audit_entry" VALUES(1,'2026-12-30 01:57:27.984885',1,'admin',NULL,'user.password','admin','{}');
INSERT INTO "audit_entry" VALUES(2,'2026-12-30 01:57:33.688840',1,'admin',NULL,'token.create','command line','{"hint":"cy_9hGnp"}');
INSERT INTO "audit_entry" VALUES(3,'2026-12-30 01:57:34.308997',1,'admin',1,'object.save','Secret/database','{}');
INSERT INTO "audit_entry" VALUES(4,'2026-12-30 01:57:34.312906',1,'admin',1,'object.save','ConfigMap/gate','{}');
INSERT INTO "audit_entry" VALUES(5,'2026-12-30 01:57:34.473064',1,'admin',1,'run.submit','trained','{"run":"fdf7e1dc-cb48-40c4-9de1-e7d07d9187af"}');
INSERT INTO "audit_entry" VALUES(6,'2026-12-30 01:57:35.029513',1,'admin',1,'run.submit','gated','{"run":"8856ebfe-6110-422f-b7b7-095d526a6659"}');
INSERT INTO "audit_entry" VALUES(7,'2026-12-30 01:57:35.168310',1,'admin',1,'secret.create','API_KEY','{}');
INSERT INTO "audit_entry" VALUES(8,'2026-12-30 01:57:35.210914',1,'admin',1,'experiment.create','第一次','{}');
INSERT INTO "audit_entry" VALUES(9,'2026-12-30 01:57:35.255738',1,'admin',1,'template.create','greet','{"version":1}');
INSERT INTO "audit_entry" VALUES(10,'2026-12-30 01:57:35.295556',1,'admin',1,'pipeline.create','greeting','{"pipeline":1}');
INSERT INTO "audit_entry" VALUES(11,'2026-12-30 01:57:35.353034',1,'admin',1,'run.submit','greeting-wk86x','{"run":"97d94082-aae3-4330-a5de-fe873ec2bebd"}');
INSERT INTO "audit_entry" VALUES(12,'2026-12-30 01:57:35.489627',1,'admin',1,'file.upload','/workspaces/shared/data/notes.txt','{"size":13}');
INSERT INTO "audit_entry" VALUES(13,'2026-12-30 01:57:35.498649',1,'admin',NULL,'file.upload','/workspaces/private','{}');
INSERT INTO "audit_entry" VALUES(14,'2026-12-30 01:57:35.517162',1,'admin',1,'object.save','WorkflowTemplate/speaking','{}');
INSERT INTO "audit_entry" VALUES(15,'2026-12-30 01:57:35.538762',1,'admin',1,'pipeline.create','report','{"pipeline":2}');
INSERT INTO "audit_entry" VALUES(16,'2026-12-30 01:57:35.561225',1,'admin',1,'pipeline.save','report','{"pipeline":2,"version":2}');
INSERT INTO "audit_entry" VALUES(17,'2026-12-30 01:57:35.609169',1,'admin',1,'schedule.create','nightly','{"schedule":1,"pipeline":2,"cron":"0 2 * * *"}');
INSERT INTO "audit_entry" VALUES(18,'2026-12-30 01:57:35.640754',1,'admin',1,'schedule.ignore','nightly','{"schedule":1,"slots":1}');
INSERT INTO "audit_entry" VALUES(19,'2026-12-30 01:57:35.669597',1,'admin',1,'schedule.backfill','nightly','{"schedule":1,"backfill":1,"slots":2}');
INSERT INTO "audit_entry" VALUES(20,'2026-12-30 01:57:42.183172',1,'admin',1,'experiment.create','nights','{}');
INSERT INTO "audit_entry" VALUES(21,'2026-12-30 01:57:42.276808',1,'admin',1,'run.submit','report-dqzg5','{"run":"2a7987b5-7b33-48ea-883b-949c4cdf6930"}');
INSERT INTO "audit_entry" VALUES(22,'2026-12-30 01:57:42.345735',1,'admin',1,'run.submit','report-kdd8h','{"run":"b6fa5275-88a1-4ca0-8684-43c383e3e79f"}');
INSERT INTO "audit_entry" VALUES(23,'2026-12-30 01:57:42.929152',1,'admin',1,'pipeline.create','leap-day','{"pipeline":3}');
INSERT INTO "audit_entry" VALUES(24,'2026-12-30 01:57:42.965157',1,'admin',1,'schedule.create','leap-day','{"schedule":2,"pipeline":3,"cron":"0 0 29 2 *"}');
INSERT INTO "audit_entry" VALUES(25,'2026-12-30 01:57:43.018202',1,'admin',1,'alert_channel.create','ops','{"kind":"webhook","host":"alerts.example.org"}');
INSERT INTO "audit_entry" VALUES(26,'2026-12-30 01:57:46.851527',1,'admin',1,'alert_rule.set','report','{"pipeline":2,"event":"running_long","enabled":true,"scheduled_only":false,"after_seconds":7200,"creator":true,"runner":true,"members":["admin"],"email":true,"channels":["ops"]}');
INSERT INTO "audit_entry" VALUES(27,'2026-12-30 01:57:48.434338',1,'admin',1,'run.pin','gated','{"run":"8856ebfe-6110-422f-b7b7-095d526a6659"}');
INSERT INTO "audit_entry" VALUES(28,'2026-12-30 01:57:48.509382',1,'admin',NULL,'token.revoke','command line','{"hint":"cy_9hGnp"}');
INSERT INTO "audit_entry" VALUES(29,'2026-12-30 05:27:05.567391',1,'admin',NULL,'token.create','command line','{"hint":"cy_hF-Hn"}');
INSERT INTO "audit_entry" VALUES(30,'2026-12-30 05:27:05.944428',1,'admin',1,'experiment.create','from kfp','{}');
INSERT INTO "audit_entry" VALUES(31,'2026-12-30 05:27:05.998980',1,'admin',1,'pipeline.create','legacy','{"pipeline":4}');
INSERT INTO "audit_entry" VALUES(32,'2026-12-30 05:27:06.088417',1,'admin',1,'run.submit','legacy-qbx8d','{"run":"f8d9fcdf-66ea-44e3-8e25-4aa7a5a5ece6"}');
CREATE TABLE backfill (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule_id INTEGER NOT NULL, 
	creator_id INTEGER, 
	start_at DATETIME NOT NULL, 
	end_at DATETIME NOT NULL, 
	direction VARCHAR(16) NOT NULL, 
	rerun VARCHAR(16) NOT NULL, 
	max_active_runs INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	cancelled_at DATETIME, 
	finished_at DATETIME, 
	counts TEXT, 
	CONSTRAINT fk_backfill_creator_id FOREIGN KEY(creator_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_backfill_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedule (id) ON DELETE CASCADE
);
INSERT INTO "backfill" VALUES(1,1,1,'2024-03-09 06:00:00.000000','2024-03-12 04:59:59.000000','oldest_first','none',4,'2026-12-30 01:57:35.660263',NULL,'2026-12-30 01:57:42.627613','{"format":1,"succeeded":2}');
CREATE TABLE browser_session (
	id VARCHAR(32) NOT NULL, 
	user_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_browser_session PRIMARY KEY (id), 
	CONSTRAINT fk_browser_session_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE
);
CREATE TABLE cache_entry (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	key_digest VARCHAR(64) NOT NULL, 
	outputs TEXT NOT NULL, 
	run_id INTEGER, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_cache_entry PRIMARY KEY (id), 
	CONSTRAINT fk_cache_entry_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_cache_entry_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE SET NULL, 
	CONSTRAINT uq_cache_entry_project_id_key_digest UNIQUE (project_id, key_digest)
);
CREATE TABLE cluster (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(64) NOT NULL, 
	kind VARCHAR(32) NOT NULL, 
	created_at DATETIME NOT NULL, uid VARCHAR(32), namespace_prefix VARCHAR(40), encrypted_kubeconfig TEXT, server TEXT, options TEXT, revision BIGINT, removed_at DATETIME, 
	CONSTRAINT uq_cluster_name UNIQUE (name)
);
INSERT INTO "cluster" VALUES(1,'local','local','2026-12-30 01:57:27.269581',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE cluster_check (
	cluster_id INTEGER NOT NULL, 
	report TEXT NOT NULL, 
	checked_at DATETIME NOT NULL, 
	CONSTRAINT pk_cluster_check PRIMARY KEY (cluster_id), 
	CONSTRAINT fk_cluster_check_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE
);
CREATE TABLE cluster_event (
	uid VARCHAR(64) NOT NULL, 
	cluster_id INTEGER NOT NULL, 
	run_id INTEGER, 
	object_uid VARCHAR(64) NOT NULL, 
	container VARCHAR(63) NOT NULL, 
	is_warning BOOLEAN NOT NULL, 
	reason VARCHAR(128) NOT NULL, 
	message TEXT NOT NULL, 
	count BIGINT NOT NULL, 
	last_at DATETIME NOT NULL, 
	CONSTRAINT pk_cluster_event PRIMARY KEY (uid), 
	CONSTRAINT fk_cluster_event_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT fk_cluster_event_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE cluster_grant (
	cluster_id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	CONSTRAINT pk_cluster_grant PRIMARY KEY (cluster_id, project_id), 
	CONSTRAINT fk_cluster_grant_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT fk_cluster_grant_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
INSERT INTO "cluster_grant" VALUES(1,1);
CREATE TABLE cluster_health (
	cluster_id INTEGER NOT NULL, 
	problem TEXT, 
	since DATETIME NOT NULL, 
	CONSTRAINT pk_cluster_health PRIMARY KEY (cluster_id), 
	CONSTRAINT fk_cluster_health_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE
);
CREATE TABLE cluster_node (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	cluster_id INTEGER NOT NULL, 
	name VARCHAR(253) NOT NULL, 
	labels TEXT NOT NULL, 
	taints TEXT NOT NULL, 
	allocatable TEXT NOT NULL, 
	used_by_others TEXT NOT NULL, 
	ready BOOLEAN NOT NULL, 
	cordoned BOOLEAN NOT NULL, 
	CONSTRAINT fk_cluster_node_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT uq_cluster_node_cluster_id_name UNIQUE (cluster_id, name)
);
CREATE TABLE cluster_object (
	uid VARCHAR(64) NOT NULL, 
	cluster_id INTEGER NOT NULL, 
	run_id INTEGER, 
	kind VARCHAR(64) NOT NULL, 
	namespace VARCHAR(63) NOT NULL, 
	name VARCHAR(253) NOT NULL, 
	resource_version VARCHAR(128) NOT NULL, 
	deleted_at DATETIME, 
	manifest TEXT NOT NULL, 
	CONSTRAINT pk_cluster_object PRIMARY KEY (uid), 
	CONSTRAINT fk_cluster_object_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT fk_cluster_object_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE experiment (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	description TEXT NOT NULL, 
	archived BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_experiment_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_experiment_project_id_name UNIQUE (project_id, name)
);
INSERT INTO "experiment" VALUES(1,1,'第一次','The first try',0,'2026-12-30 01:57:35.204329');
INSERT INTO "experiment" VALUES(2,1,'nights','',0,'2026-12-30 01:57:42.157948');
INSERT INTO "experiment" VALUES(3,1,'from kfp','',0,'2026-12-30 05:27:05.940674');
CREATE TABLE job_template (
	id INTEGER NOT NULL, 
	project_id INTEGER, 
	owner_key BIGINT NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	latest_version INTEGER NOT NULL, 
	archived BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_job_template PRIMARY KEY (id), 
	CONSTRAINT fk_job_template_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_job_template_owner_key_name UNIQUE (owner_key, name)
);
INSERT INTO "job_template" VALUES(1,1,1,'greet',1,0,'2026-12-30 01:57:35.245577');
CREATE TABLE job_template_version (
	id INTEGER NOT NULL, 
	template_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	document TEXT NOT NULL, 
	component TEXT, 
	component_digest VARCHAR(64), 
	author_id INTEGER, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_job_template_version PRIMARY KEY (id), 
	CONSTRAINT fk_job_template_version_author_id FOREIGN KEY(author_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_job_template_version_template_id FOREIGN KEY(template_id) REFERENCES job_template (id) ON DELETE CASCADE, 
	CONSTRAINT uq_job_template_version_template_id_number UNIQUE (template_id, number)
);
INSERT INTO "job_template_version" VALUES(1,1,1,'{"format":1,"spec":{"name":"greet","title":"","description":"Greets","category":"","icon":null,"kind":"container","image":"alpine","command":["sh","-c","test \"$API_KEY\" = kept-in-the-project && echo \u4f60\u597d"],"use_entrypoint":false,"environment":{},"arguments":[],"inputs":[],"outputs":[],"resources":{"cpu":null,"memory":null,"gpu":null},"translations":{}}}',NULL,NULL,1,'2026-12-30 01:57:35.258516');
CREATE TABLE kfp_experiment (
	experiment_id INTEGER NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	saved_as VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_kfp_experiment PRIMARY KEY (experiment_id), 
	CONSTRAINT fk_kfp_experiment_experiment_id FOREIGN KEY(experiment_id) REFERENCES experiment (id) ON DELETE CASCADE
);
INSERT INTO "kfp_experiment" VALUES(3,'from kfp','from kfp');
CREATE TABLE kfp_job (
	schedule_id INTEGER NOT NULL, 
	own_pipeline_id BIGINT, 
	name VARCHAR(255) NOT NULL, 
	saved_as VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_kfp_job PRIMARY KEY (schedule_id), 
	CONSTRAINT fk_kfp_job_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedule (id) ON DELETE CASCADE
);
CREATE TABLE kfp_metric (
	run_id INTEGER NOT NULL, 
	node_id VARCHAR(264) NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	value DOUBLE NOT NULL, 
	format VARCHAR(16) NOT NULL, 
	CONSTRAINT pk_kfp_metric PRIMARY KEY (run_id, node_id, name), 
	CONSTRAINT fk_kfp_metric_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE kfp_pipeline (
	pipeline_id INTEGER NOT NULL, 
	display_name VARCHAR(255), 
	tags TEXT, 
	default_version_id BIGINT, 
	default_chosen_at DATETIME, 
	name VARCHAR(255) NOT NULL, 
	saved_as VARCHAR(64) NOT NULL, 
	CONSTRAINT pk_kfp_pipeline PRIMARY KEY (pipeline_id), 
	CONSTRAINT fk_kfp_pipeline_pipeline_id FOREIGN KEY(pipeline_id) REFERENCES pipeline (id) ON DELETE CASCADE
);
INSERT INTO "kfp_pipeline" VALUES(4,NULL,NULL,NULL,NULL,'legacy','legacy');
CREATE TABLE kfp_pipeline_version (
	version_id INTEGER NOT NULL, 
	pipeline_id BIGINT NOT NULL, 
	name VARCHAR(255) NOT NULL, 
	display_name VARCHAR(255), 
	description TEXT NOT NULL, 
	code_source_url TEXT, 
	tags TEXT, 
	CONSTRAINT pk_kfp_pipeline_version PRIMARY KEY (version_id), 
	CONSTRAINT fk_kfp_pipeline_version_version_id FOREIGN KEY(version_id) REFERENCES pipeline_version (id) ON DELETE CASCADE, 
	CONSTRAINT uq_kfp_pipeline_version_pipeline_id_name UNIQUE (pipeline_id, name)
);
INSERT INTO "kfp_pipeline_version" VALUES(5,4,'legacy',NULL,'','',NULL);
CREATE TABLE kfp_run (
	run_id INTEGER NOT NULL, 
	pipeline_spec TEXT NOT NULL, 
	CONSTRAINT pk_kfp_run PRIMARY KEY (run_id), 
	CONSTRAINT fk_kfp_run_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE lease (
	name VARCHAR(64) NOT NULL, 
	epoch BIGINT NOT NULL, 
	holder VARCHAR(32), 
	process VARCHAR(255) NOT NULL, 
	stands_in BOOLEAN NOT NULL, 
	seconds DOUBLE NOT NULL, 
	acquired_at DATETIME NOT NULL, 
	CONSTRAINT pk_lease PRIMARY KEY (name)
);
INSERT INTO "lease" VALUES('watch',4,NULL,'process 1 on laptop',0,10.0,'2026-12-30 05:27:02.225677');
CREATE TABLE lease_renewal (
	name VARCHAR(64) NOT NULL, 
	count BIGINT NOT NULL, 
	renewed_at DATETIME NOT NULL, 
	report TEXT, 
	CONSTRAINT pk_lease_renewal PRIMARY KEY (name), 
	CONSTRAINT fk_lease_renewal_name FOREIGN KEY(name) REFERENCES lease (name) ON DELETE CASCADE
);
INSERT INTO "lease_renewal" VALUES('watch',12,'2026-12-30 05:27:06.363569','{"format":1,"counters":[]}');
CREATE TABLE lock_request (
	id INTEGER NOT NULL, 
	lock_digest VARCHAR(64) NOT NULL, 
	holder VARCHAR(264) NOT NULL, 
	turn BIGINT NOT NULL, 
	slot INTEGER, 
	run_id INTEGER NOT NULL, 
	CONSTRAINT pk_lock_request PRIMARY KEY (id), 
	CONSTRAINT fk_lock_request_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE, 
	CONSTRAINT uq_lock_request_lock_digest_slot UNIQUE (lock_digest, slot), 
	CONSTRAINT uq_lock_request_run_id_holder_lock_digest UNIQUE (run_id, holder, lock_digest)
);
CREATE TABLE metrics_file (
	run_id INTEGER NOT NULL, 
	node_number INTEGER NOT NULL, 
	is_read BOOLEAN NOT NULL, 
	problem TEXT, 
	CONSTRAINT pk_metrics_file PRIMARY KEY (run_id, node_number), 
	CONSTRAINT fk_metrics_file_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "metrics_file" VALUES(1,0,1,NULL);
CREATE TABLE oauth_identity (
	digest VARCHAR(64) NOT NULL, 
	provider VARCHAR(255) NOT NULL, 
	user_id INTEGER NOT NULL, 
	CONSTRAINT pk_oauth_identity PRIMARY KEY (digest), 
	CONSTRAINT fk_oauth_identity_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE
);
CREATE TABLE pipeline (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	description TEXT NOT NULL, 
	created_at DATETIME NOT NULL, highest_deleted_number INTEGER, 
	CONSTRAINT fk_pipeline_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_pipeline_project_id_name UNIQUE (project_id, name)
);
INSERT INTO "pipeline" VALUES(1,1,'greeting','','2026-12-30 01:57:35.292131',NULL);
INSERT INTO "pipeline" VALUES(2,1,'report','Reports on a day','2026-12-30 01:57:35.532184',NULL);
INSERT INTO "pipeline" VALUES(3,1,'leap-day','','2026-12-30 01:57:42.921690',NULL);
INSERT INTO "pipeline" VALUES(4,1,'legacy','','2026-12-30 05:27:05.992894',NULL);
CREATE TABLE pipeline_version (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	pipeline_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	source VARCHAR(16) NOT NULL, 
	author_id INTEGER, 
	note TEXT NOT NULL, 
	restored_from INTEGER, 
	task_count INTEGER NOT NULL, 
	runnable BOOLEAN NOT NULL, 
	content TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_pipeline_version_author_id FOREIGN KEY(author_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_pipeline_version_pipeline_id FOREIGN KEY(pipeline_id) REFERENCES pipeline (id) ON DELETE CASCADE, 
	CONSTRAINT uq_pipeline_version_pipeline_id_number UNIQUE (pipeline_id, number)
);
INSERT INTO "pipeline_version" VALUES(1,1,1,'editor',1,'',NULL,1,1,'{"format":1,"graph":{"parameters":[],"environment":[],"parallelism":null,"tasks":[{"id":"one","name":"\u95ee\u5019","template":{"scope":"project","name":"greet","version":1},"position":{"x":0.0,"y":0.0},"after":[],"arguments":{},"inputs":{},"resources":{"cpu":null,"memory":null,"gpu":null,"accelerator":null,"accelerator_model":null,"accelerator_memory":null},"mounts":[],"retries":0,"timeout_seconds":null,"cache":false,"skip":false,"condition":null,"loop":null}]},"templates":[{"ref":{"scope":"project","name":"greet","version":1},"spec":{"name":"greet","title":"","description":"Greets","category":"","icon":null,"kind":"container","image":"alpine","command":["sh","-c","test \"$API_KEY\" = kept-in-the-project && echo \u4f60\u597d"],"use_entrypoint":false,"environment":{},"arguments":[],"inputs":[],"outputs":[],"resources":{"cpu":null,"memory":null,"gpu":null},"translations":{}}}],"problems":[],"parameters":[],"workflow":{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"generateName":"pipeline-","annotations":{"cubeyard/values":"literal"}},"spec":{"entrypoint":"pipeline","templates":[{"name":"pipeline","dag":{"tasks":[{"name":"one","template":"one"}]}},{"name":"one","annotations":{"cubeyard/title":"\u95ee\u5019","cubeyard/task":"one","cubeyard/job-template":"project/greet@1"},"container":{"image":"alpine","command":["sh","-c","test \"$API_KEY\" = kept-in-the-project && echo \u4f60\u597d"],"env":[{"name":"CUBEYARD_EMPTY","value":""}],"terminationMessagePolicy":"FallbackToLogsOnError"}}]}},"library":[]}','2026-12-30 01:57:35.294310');
INSERT INTO "pipeline_version" VALUES(2,2,1,'upload',1,'',NULL,1,1,'{"format":1,"graph":null,"templates":[],"problems":[],"parameters":[{"name":"day","label":"","type":"text","group":"","default":"today","required":false,"help":"","minimum":null,"maximum":null,"integer":false,"choices":[],"language":""}],"workflow":{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"generateName":"report-"},"spec":{"entrypoint":"main","arguments":{"parameters":[{"name":"day","value":"today"}]},"templates":[{"name":"main","steps":[[{"name":"say","templateRef":{"name":"speaking","template":"say"},"arguments":{"parameters":[{"name":"text","value":"first {{workflow.parameters.day}}"}]}}]]}]}},"library":[]}','2026-12-30 01:57:35.533504');
INSERT INTO "pipeline_version" VALUES(3,2,2,'upload',1,'Says second',NULL,1,1,'{"format":1,"graph":null,"templates":[],"problems":[],"parameters":[{"name":"day","label":"","type":"text","group":"","default":"today","required":false,"help":"","minimum":null,"maximum":null,"integer":false,"choices":[],"language":""}],"workflow":{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"generateName":"report-"},"spec":{"entrypoint":"main","arguments":{"parameters":[{"name":"day","value":"today"}]},"templates":[{"name":"main","steps":[[{"name":"say","templateRef":{"name":"speaking","template":"say"},"arguments":{"parameters":[{"name":"text","value":"second {{workflow.parameters.day}}"}]}}]]}]}},"library":[]}','2026-12-30 01:57:35.560375');
INSERT INTO "pipeline_version" VALUES(4,3,1,'upload',1,'',NULL,1,1,'{"format":1,"graph":null,"templates":[],"problems":[],"parameters":[{"name":"day","label":"","type":"text","group":"","default":"today","required":false,"help":"","minimum":null,"maximum":null,"integer":false,"choices":[],"language":""}],"workflow":{"apiVersion":"argoproj.io/v1alpha1","kind":"CronWorkflow","metadata":{"name":"leap-day"},"spec":{"schedules":["0 0 29 2 *"],"timezone":"Asia/Shanghai","suspend":true,"concurrencyPolicy":"Forbid","workflowMetadata":{"labels":{"origin":"argo"}},"workflowSpec":{"entrypoint":"main","arguments":{"parameters":[{"name":"day","value":"today"}]},"templates":[{"name":"main","steps":[[{"name":"say","templateRef":{"name":"speaking","template":"say"},"arguments":{"parameters":[{"name":"text","value":"leap {{workflow.parameters.day}}"}]}}]]}]}}},"library":[]}','2026-12-30 01:57:42.927649');
INSERT INTO "pipeline_version" VALUES(5,4,1,'upload',1,'',NULL,1,1,'{"format":1,"graph":null,"templates":[],"problems":[],"parameters":[{"name":"word","label":"","type":"text","group":"","default":"a","required":false,"help":"","minimum":null,"maximum":null,"integer":false,"choices":[],"language":""}],"workflow":{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"generateName":"legacy-"},"spec":{"entrypoint":"say","arguments":{"parameters":[{"name":"word","value":"a"}]},"templates":[{"name":"say","container":{"image":"busybox","command":["echo","{{workflow.parameters.word}}"]}}]}},"library":[],"pipeline_spec":null}','2026-12-30 05:27:05.996785');
CREATE TABLE pod_log (
	run_id INTEGER NOT NULL, 
	pod_uid VARCHAR(64) NOT NULL, 
	container VARCHAR(63) NOT NULL, 
	state VARCHAR(16) NOT NULL, 
	size BIGINT NOT NULL, 
	bookmark TEXT, 
	CONSTRAINT pk_pod_log PRIMARY KEY (run_id, pod_uid, container), 
	CONSTRAINT fk_pod_log_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE pod_log_piece (
	run_id BIGINT NOT NULL, 
	pod_uid VARCHAR(64) NOT NULL, 
	container VARCHAR(63) NOT NULL, 
	first_byte BIGINT NOT NULL, 
	size INTEGER NOT NULL, 
	data BLOB, 
	CONSTRAINT pk_pod_log_piece PRIMARY KEY (run_id, pod_uid, container, first_byte), 
	CONSTRAINT fk_pod_log_piece_log FOREIGN KEY(run_id, pod_uid, container) REFERENCES pod_log (run_id, pod_uid, container) ON DELETE CASCADE
);
CREATE TABLE project (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(64) NOT NULL, 
	description TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_project_name UNIQUE (name)
);
INSERT INTO "project" VALUES(1,'default','Used wherever no project is named.','2026-12-30 01:57:27.270833');
CREATE TABLE project_member (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	user_id INTEGER NOT NULL, 
	role VARCHAR(16) NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_project_member PRIMARY KEY (id), 
	CONSTRAINT fk_project_member_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_project_member_user_id FOREIGN KEY(user_id) REFERENCES ab_user (id) ON DELETE CASCADE, 
	CONSTRAINT uq_project_member_project_id_user_id UNIQUE (project_id, user_id)
);
INSERT INTO "project_member" VALUES(1,1,1,'owner','2026-12-30 01:57:27.274816');
CREATE TABLE project_object (
	id INTEGER NOT NULL, 
	project_id INTEGER, 
	scope BIGINT NOT NULL, 
	kind VARCHAR(64) NOT NULL, 
	name VARCHAR(253) NOT NULL, 
	document TEXT NOT NULL, 
	encrypted_document TEXT, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	CONSTRAINT pk_project_object PRIMARY KEY (id), 
	CONSTRAINT fk_project_object_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_project_object_scope_kind_name UNIQUE (scope, kind, name)
);
INSERT INTO "project_object" VALUES(1,1,1,'Secret','database','{"apiVersion":"v1","kind":"Secret","metadata":{"name":"database"},"data":{"password":null}}','gAAAAABrNGUOc50yjkUa7o75AxJuAi-7EvoOrf1XUhnMaDscMhZahBFRur-mRNBUXszva612eHEjWIBcKSA541C3JPXimopRKgE9Yni7bk4c6I1Lt1-S5X6DRN0IutoxmzscJBMCy0GxEBN6myIsFITceneLAbUrUvlFY4M9_OHAKsCKNf1N7n424wgO4mPGWhKrSL15VDUh2Lk-CJ4A9dWKO92AcbGJn5P88aZj09n3es2r9PM5Mik=','2026-12-30 01:57:34.297863','2026-12-30 01:57:34.284913');
INSERT INTO "project_object" VALUES(2,1,1,'ConfigMap','gate','{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"gate"},"data":{"state":"closed"}}',NULL,'2026-12-30 01:57:34.311929','2026-12-30 01:57:34.311661');
INSERT INTO "project_object" VALUES(3,1,1,'WorkflowTemplate','speaking','{"apiVersion":"argoproj.io/v1alpha1","kind":"WorkflowTemplate","metadata":{"name":"speaking"},"spec":{"templates":[{"name":"say","inputs":{"parameters":[{"name":"text"}]},"container":{"image":"alpine","command":["echo","{{inputs.parameters.text}}"]}}]}}',NULL,'2026-12-30 01:57:35.516520','2026-12-30 01:57:35.516269');
CREATE TABLE project_secret (
	id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	encrypted_value TEXT NOT NULL, 
	size BIGINT NOT NULL, 
	masked BOOLEAN NOT NULL, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	updated_by VARCHAR(128) NOT NULL, 
	CONSTRAINT pk_project_secret PRIMARY KEY (id), 
	CONSTRAINT fk_project_secret_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT uq_project_secret_project_id_name UNIQUE (project_id, name)
);
INSERT INTO "project_secret" VALUES(1,1,'API_KEY','gAAAAABrNGUP-F9pZt20DkF4tdo7LMGLpky6wXjS0cpzoZ8ejnVVWagpCeVBcf-H_HIWDn6ohA0oyzUkqfWOWRxW8nLPXALp944t3hUlsJUBCVaEAPhF4ek=',19,1,'2026-12-30 01:57:35.169423','2026-12-30 01:57:35.167947','admin');
CREATE TABLE queue_line (
	group_id INTEGER NOT NULL, 
	run_ids TEXT NOT NULL, 
	served TEXT NOT NULL, 
	CONSTRAINT pk_queue_line PRIMARY KEY (group_id), 
	CONSTRAINT fk_queue_line_group_id FOREIGN KEY(group_id) REFERENCES resource_group (id) ON DELETE CASCADE
);
CREATE TABLE resource_action (
	run_id INTEGER NOT NULL, 
	task_id VARCHAR(64) NOT NULL, 
	name VARCHAR(253) NOT NULL, 
	refusal TEXT, 
	CONSTRAINT pk_resource_action PRIMARY KEY (run_id, task_id), 
	CONSTRAINT fk_resource_action_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE resource_grant (
	id INTEGER NOT NULL, 
	cluster_id INTEGER NOT NULL, 
	task_id VARCHAR(64) NOT NULL, 
	millicores BIGINT NOT NULL, 
	memory BIGINT NOT NULL, 
	gpus TEXT NOT NULL, 
	daemon BOOLEAN NOT NULL, 
	run_id INTEGER NOT NULL, 
	CONSTRAINT pk_resource_grant PRIMARY KEY (id), 
	CONSTRAINT fk_resource_grant_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id), 
	CONSTRAINT fk_resource_grant_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE, 
	CONSTRAINT uq_resource_grant_run_id_task_id UNIQUE (run_id, task_id)
);
CREATE TABLE resource_group (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	cluster_id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	description TEXT NOT NULL, 
	node_selector TEXT NOT NULL, 
	tolerations TEXT NOT NULL, 
	quota TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT fk_resource_group_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT uq_resource_group_name UNIQUE (name)
);
CREATE TABLE resource_group_grant (
	group_id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	weight INTEGER NOT NULL, 
	quota TEXT NOT NULL, 
	CONSTRAINT pk_resource_group_grant PRIMARY KEY (group_id, project_id), 
	CONSTRAINT fk_resource_group_grant_group_id FOREIGN KEY(group_id) REFERENCES resource_group (id) ON DELETE CASCADE, 
	CONSTRAINT fk_resource_group_grant_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE TABLE retention_policy (
	project_id INTEGER NOT NULL, 
	artifact_days INTEGER, 
	event_days INTEGER, 
	scratch_days INTEGER NOT NULL, 
	CONSTRAINT pk_retention_policy PRIMARY KEY (project_id), 
	CONSTRAINT fk_retention_policy_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
CREATE TABLE run (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	uid VARCHAR(36) NOT NULL, 
	trace_id VARCHAR(32) NOT NULL, 
	name VARCHAR(253) NOT NULL, 
	project_id INTEGER NOT NULL, 
	cluster_id INTEGER NOT NULL, 
	creator_id INTEGER, 
	resubmitted_from_id INTEGER, 
	idempotency_key VARCHAR(128), 
	request_digest VARCHAR(64) NOT NULL, 
	artifact_folder VARCHAR(290) NOT NULL, 
	priority BIGINT NOT NULL, 
	parameters TEXT NOT NULL, 
	labels TEXT NOT NULL, 
	annotations TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	suspended BOOLEAN NOT NULL, 
	shutdown VARCHAR(16), 
	shutdown_at DATETIME, 
	attempt INTEGER NOT NULL, 
	wanted_revision BIGINT NOT NULL, 
	driver VARCHAR(64), 
	revision BIGINT NOT NULL, 
	phase VARCHAR(16) NOT NULL, 
	workflow_phase VARCHAR(16) NOT NULL, 
	message TEXT NOT NULL, 
	reason VARCHAR(64), 
	cause TEXT, 
	next_step TEXT, 
	cause_node_id VARCHAR(264), 
	outputs TEXT, 
	task_count INTEGER NOT NULL, 
	ended_task_count INTEGER NOT NULL, 
	next_node_number INTEGER NOT NULL, 
	started_at DATETIME, 
	finished_at DATETIME, experiment_id BIGINT, display_name VARCHAR(255), description TEXT, archived_at DATETIME, 
	CONSTRAINT fk_run_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id), 
	CONSTRAINT fk_run_creator_id FOREIGN KEY(creator_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_run_project_id FOREIGN KEY(project_id) REFERENCES project (id), 
	CONSTRAINT fk_run_resubmitted_from_id FOREIGN KEY(resubmitted_from_id) REFERENCES run (id) ON DELETE SET NULL, 
	CONSTRAINT uq_run_project_id_artifact_folder UNIQUE (project_id, artifact_folder), 
	CONSTRAINT uq_run_project_id_idempotency_key UNIQUE (project_id, idempotency_key), 
	CONSTRAINT uq_run_trace_id UNIQUE (trace_id), 
	CONSTRAINT uq_run_uid UNIQUE (uid)
);
INSERT INTO "run" VALUES(1,'fdf7e1dc-cb48-40c4-9de1-e7d07d9187af','503b619116c2fa6d70b556d18f100bca','trained',1,1,1,NULL,NULL,'8179d76b6764413d55d9556340c19fa49a6fc37463cc191c90d74c95dd9f73ea','trained',0,'{"seed":"3544790567247868102"}','{"team":"vision"}','{}','2026-12-30 01:57:34.406605',0,NULL,NULL,1,0,NULL,2,'Succeeded','Succeeded','',NULL,NULL,NULL,NULL,NULL,1,1,1,'2026-12-30 01:57:34.592243','2026-12-30 01:57:34.940302',NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(2,'8856ebfe-6110-422f-b7b7-095d526a6659','a3c02760606bb525eb4698bcdc8eed8c','gated',1,1,1,NULL,NULL,'4eaaeb0b4ce931ccf59670039d8972bf7d2f688ff2a471fef61abc4038407bfe','gated',0,'{}','{}','{}','2026-12-30 01:57:35.025234',0,NULL,NULL,1,0,NULL,3,'Failed','Failed','child ''gated-1013265476'' failed','NonZeroExit','use failed: it exited with code 1.','Read the end of its log.','gated-1013265476',NULL,2,2,5,'2026-12-30 01:57:35.038595','2026-12-30 01:57:35.126969',NULL,NULL,NULL,NULL);
INSERT INTO "run" VALUES(3,'97d94082-aae3-4330-a5de-fe873ec2bebd','d192347094b16ba9d85b1e7b802e63ab','greeting-wk86x',1,1,1,NULL,NULL,'77c80615a7ad36ea8f598928fa74736d6c3fcb06346c9ac64da23b5d03894902','greeting-wk86x',0,'{}','{"cubeyard/pipeline":"1","cubeyard/pipeline-version":"1"}','{"cubeyard/values":"literal"}','2026-12-30 01:57:35.346562',0,NULL,NULL,1,0,NULL,2,'Succeeded','Succeeded','',NULL,NULL,NULL,NULL,NULL,1,1,2,'2026-12-30 01:57:35.382583','2026-12-30 01:57:35.433178',1,NULL,NULL,NULL);
INSERT INTO "run" VALUES(4,'2a7987b5-7b33-48ea-883b-949c4cdf6930','0a3dbf739afae06409861d8b9bce50e6','report-dqzg5',1,1,1,NULL,NULL,'c6e571325d22d04d95858c17b49ffc3dfc9514f06fcec2cf48739755911d1172','report-dqzg5',-1,'{"day":"2024-03-08"}','{"cubeyard/pipeline":"2","cubeyard/pipeline-version":"1","cubeyard/schedule":"1","cubeyard/slot":"1709971200"}','{"workflows.argoproj.io/scheduled-time":"2024-03-09T08:00:00Z"}','2026-12-30 01:57:42.062553',0,NULL,NULL,1,0,NULL,2,'Succeeded','Succeeded','',NULL,NULL,NULL,NULL,NULL,1,1,3,'2026-12-30 01:57:42.434241','2026-12-30 01:57:42.535109',2,NULL,NULL,NULL);
INSERT INTO "run" VALUES(5,'b6fa5275-88a1-4ca0-8684-43c383e3e79f','d8e8a76e5496516b28f0a012e91fc889','report-kdd8h',1,1,1,NULL,NULL,'aa7d122277045ca2e3e40129f57a7975614d65244e0a644a76acf02c60f69a1e','report-kdd8h',-1,'{"day":"2024-03-09"}','{"cubeyard/pipeline":"2","cubeyard/pipeline-version":"1","cubeyard/schedule":"1","cubeyard/slot":"1710057600"}','{"workflows.argoproj.io/scheduled-time":"2024-03-10T08:00:00Z"}','2026-12-30 01:57:42.276139',0,NULL,NULL,1,0,NULL,3,'Succeeded','Succeeded','',NULL,NULL,NULL,NULL,NULL,1,1,3,'2026-12-30 01:57:42.437682','2026-12-30 01:57:42.568725',2,NULL,NULL,NULL);
INSERT INTO "run" VALUES(6,'f8d9fcdf-66ea-44e3-8e25-4aa7a5a5ece6','3644371791f64ef8d36c05dc2083d492','legacy-qbx8d',1,1,1,NULL,NULL,'6929bb2ba446524759f03fbb66c07dcb7995d85b7fb1e401ed398707931c6818','legacy-qbx8d',0,'{"word":"hello"}','{"cubeyard/pipeline":"4","cubeyard/pipeline-version":"1"}','{"pipelines.kubeflow.org/run_name":"\u7b2c\u4e00\u4e2a run","workflows.argoproj.io/description":"Sent by kfp"}','2026-12-30 05:27:06.063193',0,NULL,NULL,1,0,NULL,2,'Succeeded','Succeeded','',NULL,NULL,NULL,NULL,NULL,1,1,1,'2026-12-30 05:27:06.207885','2026-12-30 05:27:06.518377',3,'第一个 run','Sent by kfp',NULL);
CREATE TABLE run_deletion (
	run_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	spared_at DATETIME, 
	CONSTRAINT pk_run_deletion PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_deletion_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE run_document (
	run_id INTEGER NOT NULL, 
	workflow TEXT NOT NULL, 
	library TEXT NOT NULL, 
	encrypted_secrets TEXT, 
	CONSTRAINT pk_run_document PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_document_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "run_document" VALUES(1,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","name":"trained","labels":{"team":"vision"},"uid":"fdf7e1dc-cb48-40c4-9de1-e7d07d9187af","creationTimestamp":"2026-12-30T01:57:34Z"},"spec":{"entrypoint":"train","arguments":{"parameters":[{"name":"seed","value":"3544790567247868102"}]},"templates":[{"name":"train","script":{"image":"alpine","command":["sh"],"source":"echo \"\u8bad\u7ec3 {{workflow.parameters.seed}}\"\necho ''{\"metrics\": [{\"name\": \"accuracy\", \"numberValue\": 0.75}]}'' > /tmp/metrics.json\n"},"outputs":{"artifacts":[{"name":"mlpipeline-metrics","path":"/tmp/metrics.json","archive":{"none":{}}}]}}]}}','[]',NULL);
INSERT INTO "run_document" VALUES(2,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","name":"gated","uid":"8856ebfe-6110-422f-b7b7-095d526a6659","creationTimestamp":"2026-12-30T01:57:35Z"},"spec":{"entrypoint":"main","templates":[{"name":"main","steps":[[{"name":"make","template":"make"}],[{"name":"use","template":"use","arguments":{"artifacts":[{"name":"file","from":"{{steps.make.outputs.artifacts.file}}"}]}}]]},{"name":"make","container":{"image":"alpine","command":["sh","-c","echo made-before > /tmp/file"]},"outputs":{"artifacts":[{"name":"file","path":"/tmp/file","archive":{"none":{}}}]}},{"name":"use","inputs":{"artifacts":[{"name":"file","path":"/tmp/file"}]},"container":{"image":"alpine","command":["sh","-c","test \"$GATE\" = open && test \"$PASSWORD\" = stored-long-ago && cat /tmp/file"],"env":[{"name":"GATE","valueFrom":{"configMapKeyRef":{"name":"gate","key":"state"}}},{"name":"PASSWORD","valueFrom":{"secretKeyRef":{"name":"database","key":"password"}}}]}}]}}','[]',NULL);
INSERT INTO "run_document" VALUES(3,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","generateName":"greeting-","annotations":{"cubeyard/values":"literal"},"labels":{"cubeyard/pipeline":"1","cubeyard/pipeline-version":"1"},"name":"greeting-wk86x","uid":"97d94082-aae3-4330-a5de-fe873ec2bebd","creationTimestamp":"2026-12-30T01:57:35Z"},"spec":{"entrypoint":"pipeline","templates":[{"name":"pipeline","dag":{"tasks":[{"name":"one","template":"one"}]}},{"name":"one","annotations":{"cubeyard/title":"\u95ee\u5019","cubeyard/task":"one","cubeyard/job-template":"project/greet@1"},"container":{"image":"alpine","command":["sh","-c","test \"$API_KEY\" = kept-in-the-project && echo \u4f60\u597d"],"env":[{"name":"CUBEYARD_EMPTY","value":""}],"terminationMessagePolicy":"FallbackToLogsOnError"}}]}}','[]',NULL);
INSERT INTO "run_document" VALUES(4,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","generateName":"report-","labels":{"cubeyard/pipeline":"2","cubeyard/pipeline-version":"1","cubeyard/schedule":"1","cubeyard/slot":"1709971200"},"annotations":{"workflows.argoproj.io/scheduled-time":"2024-03-09T08:00:00Z"},"name":"report-dqzg5","uid":"2a7987b5-7b33-48ea-883b-949c4cdf6930","creationTimestamp":"2026-12-30T01:57:42Z"},"spec":{"entrypoint":"main","arguments":{"parameters":[{"name":"day","value":"2024-03-08"}]},"templates":[{"name":"main","steps":[[{"name":"say","templateRef":{"name":"speaking","template":"say"},"arguments":{"parameters":[{"name":"text","value":"first {{workflow.parameters.day}}"}]}}]]}]}}','[{"apiVersion":"argoproj.io/v1alpha1","kind":"WorkflowTemplate","metadata":{"name":"speaking"},"spec":{"templates":[{"name":"say","inputs":{"parameters":[{"name":"text"}]},"container":{"image":"alpine","command":["echo","{{inputs.parameters.text}}"]}}]}}]',NULL);
INSERT INTO "run_document" VALUES(5,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","generateName":"report-","labels":{"cubeyard/pipeline":"2","cubeyard/pipeline-version":"1","cubeyard/schedule":"1","cubeyard/slot":"1710057600"},"annotations":{"workflows.argoproj.io/scheduled-time":"2024-03-10T08:00:00Z"},"name":"report-kdd8h","uid":"b6fa5275-88a1-4ca0-8684-43c383e3e79f","creationTimestamp":"2026-12-30T01:57:42Z"},"spec":{"entrypoint":"main","arguments":{"parameters":[{"name":"day","value":"2024-03-09"}]},"templates":[{"name":"main","steps":[[{"name":"say","templateRef":{"name":"speaking","template":"say"},"arguments":{"parameters":[{"name":"text","value":"first {{workflow.parameters.day}}"}]}}]]}]}}','[{"apiVersion":"argoproj.io/v1alpha1","kind":"WorkflowTemplate","metadata":{"name":"speaking"},"spec":{"templates":[{"name":"say","inputs":{"parameters":[{"name":"text"}]},"container":{"image":"alpine","command":["echo","{{inputs.parameters.text}}"]}}]}}]',NULL);
INSERT INTO "run_document" VALUES(6,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","generateName":"legacy-","labels":{"cubeyard/pipeline":"4","cubeyard/pipeline-version":"1"},"annotations":{"pipelines.kubeflow.org/run_name":"\u7b2c\u4e00\u4e2a run","workflows.argoproj.io/description":"Sent by kfp"},"name":"legacy-qbx8d","uid":"f8d9fcdf-66ea-44e3-8e25-4aa7a5a5ece6","creationTimestamp":"2026-12-30T05:27:06Z"},"spec":{"entrypoint":"say","arguments":{"parameters":[{"name":"word","value":"hello"}]},"templates":[{"name":"say","container":{"image":"busybox","command":["echo","{{workflow.parameters.word}}"]}}]}}','[]',NULL);
CREATE TABLE run_event (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	at DATETIME NOT NULL, 
	attempt INTEGER NOT NULL, 
	node_id VARCHAR(264), 
	type VARCHAR(32) NOT NULL, 
	level VARCHAR(16) NOT NULL, 
	message TEXT NOT NULL, 
	reason VARCHAR(64), 
	next_step TEXT, 
	run_id INTEGER NOT NULL, 
	CONSTRAINT fk_run_event_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "run_event" VALUES(1,'2026-12-30 01:57:34.406605',1,NULL,'saved','info','admin submitted trained.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(2,'2026-12-30 01:57:34.406605',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(3,'2026-12-30 01:57:34.406605',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(4,'2026-12-30 01:57:34.592243',1,NULL,'started','info','The run started.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(5,'2026-12-30 01:57:34.592243',1,'trained','queued','info','train is queued.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(6,'2026-12-30 01:57:34.927278',1,'trained','started','info','train started.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(7,'2026-12-30 01:57:34.931083',1,'trained','ended','info','train succeeded after 4 ms.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(8,'2026-12-30 01:57:34.940302',1,NULL,'ended','info','The run succeeded after 348 ms.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(9,'2026-12-30 01:57:35.025234',1,NULL,'saved','info','admin submitted gated.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(10,'2026-12-30 01:57:35.025234',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(11,'2026-12-30 01:57:35.025234',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(12,'2026-12-30 01:57:35.038595',1,NULL,'started','info','The run started.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(13,'2026-12-30 01:57:35.038595',1,'gated-956814052','queued','info','make is queued.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(14,'2026-12-30 01:57:35.051275',1,'gated-956814052','started','info','make started.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(15,'2026-12-30 01:57:35.053332',1,'gated-956814052','ended','info','make succeeded after 2 ms.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(16,'2026-12-30 01:57:35.056478',1,'gated-1013265476','queued','info','use is queued.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(17,'2026-12-30 01:57:35.120773',1,'gated-1013265476','staged','info','use has its inputs: 1 artifact, 12 bytes.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(18,'2026-12-30 01:57:35.121621',1,'gated-1013265476','started','info','use started.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(19,'2026-12-30 01:57:35.122946',1,'gated-1013265476','ended','error','use failed: it exited with code 1.','NonZeroExit','Read the end of its log.',2);
INSERT INTO "run_event" VALUES(20,'2026-12-30 01:57:35.126969',1,NULL,'ended','error','The run ended as Failed after 88 ms. use failed: it exited with code 1.','NonZeroExit','Read the end of its log.',2);
INSERT INTO "run_event" VALUES(21,'2026-12-30 01:57:35.346562',1,NULL,'saved','info','admin submitted greeting-wk86x.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(22,'2026-12-30 01:57:35.346562',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(23,'2026-12-30 01:57:35.346562',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(24,'2026-12-30 01:57:35.382583',1,NULL,'started','info','The run started.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(25,'2026-12-30 01:57:35.382583',1,'greeting-wk86x-3029761137','queued','info','问候 is queued.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(26,'2026-12-30 01:57:35.430800',1,'greeting-wk86x-3029761137','started','info','问候 started.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(27,'2026-12-30 01:57:35.431642',1,'greeting-wk86x-3029761137','ended','info','问候 succeeded after 1 ms.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(28,'2026-12-30 01:57:35.433178',1,NULL,'ended','info','The run succeeded after 51 ms.',NULL,NULL,3);
INSERT INTO "run_event" VALUES(29,'2026-12-30 01:57:42.062553',1,NULL,'saved','info','admin submitted report-dqzg5.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(30,'2026-12-30 01:57:42.062553',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(31,'2026-12-30 01:57:42.062553',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(32,'2026-12-30 01:57:42.276139',1,NULL,'saved','info','admin submitted report-kdd8h.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(33,'2026-12-30 01:57:42.276139',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(34,'2026-12-30 01:57:42.276139',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(35,'2026-12-30 01:57:42.434241',1,NULL,'started','info','The run started.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(36,'2026-12-30 01:57:42.434241',1,'report-dqzg5-604550536','queued','info','say is queued.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(37,'2026-12-30 01:57:42.437682',1,NULL,'started','info','The run started.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(38,'2026-12-30 01:57:42.437682',1,'report-kdd8h-3036142638','queued','info','say is queued.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(39,'2026-12-30 01:57:42.527029',1,'report-dqzg5-604550536','started','info','say started.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(40,'2026-12-30 01:57:42.527968',1,'report-dqzg5-604550536','ended','info','say succeeded after 1 ms.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(41,'2026-12-30 01:57:42.535109',1,NULL,'ended','info','The run succeeded after 101 ms.',NULL,NULL,4);
INSERT INTO "run_event" VALUES(42,'2026-12-30 01:57:42.532977',1,'report-kdd8h-3036142638','started','info','say started.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(43,'2026-12-30 01:57:42.543119',1,'report-kdd8h-3036142638','ended','info','say succeeded after 10 ms.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(44,'2026-12-30 01:57:42.568725',1,NULL,'ended','info','The run succeeded after 131 ms.',NULL,NULL,5);
INSERT INTO "run_event" VALUES(45,'2026-12-30 05:27:06.063193',1,NULL,'saved','info','admin submitted legacy-qbx8d.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(46,'2026-12-30 05:27:06.063193',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(47,'2026-12-30 05:27:06.063193',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(48,'2026-12-30 05:27:06.207885',1,NULL,'started','info','The run started.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(49,'2026-12-30 05:27:06.207885',1,'legacy-qbx8d','queued','info','say is queued.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(50,'2026-12-30 05:27:06.514082',1,'legacy-qbx8d','started','info','say started.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(51,'2026-12-30 05:27:06.515980',1,'legacy-qbx8d','ended','info','say succeeded after 2 ms.',NULL,NULL,6);
INSERT INTO "run_event" VALUES(52,'2026-12-30 05:27:06.518377',1,NULL,'ended','info','The run succeeded after 310 ms.',NULL,NULL,6);
CREATE TABLE run_expiry (
	run_id INTEGER NOT NULL, 
	kind VARCHAR(16) NOT NULL, 
	at DATETIME NOT NULL, 
	is_loss BOOLEAN NOT NULL, 
	is_done BOOLEAN NOT NULL, 
	CONSTRAINT pk_run_expiry PRIMARY KEY (run_id, kind), 
	CONSTRAINT fk_run_expiry_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE run_hold (
	run_id INTEGER NOT NULL, 
	holder VARCHAR(128) NOT NULL, 
	reason TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT pk_run_hold PRIMARY KEY (run_id, holder), 
	CONSTRAINT fk_run_hold_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "run_hold" VALUES(2,'pin','admin pinned it.','2026-12-30 01:57:48.432521');
CREATE TABLE run_label (
	run_id INTEGER NOT NULL, 
	name VARCHAR(317) NOT NULL, 
	value VARCHAR(253) NOT NULL, 
	CONSTRAINT pk_run_label PRIMARY KEY (run_id, name), 
	CONSTRAINT fk_run_label_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "run_label" VALUES(3,'cubeyard/pipeline','1');
INSERT INTO "run_label" VALUES(4,'cubeyard/pipeline','2');
INSERT INTO "run_label" VALUES(5,'cubeyard/pipeline','2');
INSERT INTO "run_label" VALUES(6,'cubeyard/pipeline','4');
INSERT INTO "run_label" VALUES(3,'cubeyard/pipeline-version','1');
INSERT INTO "run_label" VALUES(4,'cubeyard/pipeline-version','1');
INSERT INTO "run_label" VALUES(5,'cubeyard/pipeline-version','1');
INSERT INTO "run_label" VALUES(6,'cubeyard/pipeline-version','1');
INSERT INTO "run_label" VALUES(4,'cubeyard/schedule','1');
INSERT INTO "run_label" VALUES(5,'cubeyard/schedule','1');
INSERT INTO "run_label" VALUES(4,'cubeyard/slot','1709971200');
INSERT INTO "run_label" VALUES(5,'cubeyard/slot','1710057600');
INSERT INTO "run_label" VALUES(1,'team','vision');
CREATE TABLE run_metric (
	run_id BIGINT NOT NULL, 
	position INTEGER NOT NULL, 
	node_number INTEGER NOT NULL, 
	name VARCHAR(128) NOT NULL, 
	value DOUBLE, 
	text VARCHAR(64) NOT NULL, 
	format VARCHAR(16) NOT NULL, 
	CONSTRAINT pk_run_metric PRIMARY KEY (run_id, position), 
	CONSTRAINT fk_run_metric_run_id_node_number FOREIGN KEY(run_id, node_number) REFERENCES metrics_file (run_id, node_number) ON DELETE CASCADE
);
INSERT INTO "run_metric" VALUES(1,0,0,'accuracy',0.75,'0.75','RAW');
CREATE TABLE run_node (
	run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	node_id VARCHAR(264) NOT NULL, 
	revision BIGINT NOT NULL, 
	attempt INTEGER NOT NULL, 
	replaced BOOLEAN NOT NULL, 
	name TEXT NOT NULL, 
	display_name TEXT NOT NULL, 
	label TEXT NOT NULL, 
	type VARCHAR(16) NOT NULL, 
	phase VARCHAR(16) NOT NULL, 
	message TEXT NOT NULL, 
	reason VARCHAR(64), 
	cause TEXT, 
	next_step TEXT, 
	owner_id VARCHAR(264), 
	task_id VARCHAR(64), 
	started_at DATETIME NOT NULL, 
	running_at DATETIME, 
	finished_at DATETIME, 
	details TEXT NOT NULL, 
	resume_with TEXT, supplied TEXT, 
	CONSTRAINT pk_run_node PRIMARY KEY (run_id, number), 
	CONSTRAINT fk_run_node_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "run_node" VALUES(1,0,'trained',2,1,0,'trained','trained','train','Pod','Succeeded','',NULL,NULL,NULL,NULL,'1285450624-1','2026-12-30 01:57:34.592243','2026-12-30 01:57:34.927278','2026-12-30 01:57:34.931083','{"template_name":"train","template_scope":"local/trained","outputs":{"exitCode":"0","artifacts":[{"name":"mlpipeline-metrics","path":"/tmp/metrics.json","archive":{"none":{}},"s3":{"key":"trained/trained/metrics.json"}}]},"logs":{"main":27},"usage":{"seconds":0.009976,"cpu_seconds":0.001455,"memory_mean":11563008,"memory_peak":11563008}}',NULL,NULL);
INSERT INTO "run_node" VALUES(2,0,'gated',3,1,0,'gated','gated','main','Steps','Failed','child ''gated-1013265476'' failed','NonZeroExit','it exited with code 1','Read the end of its log.',NULL,NULL,'2026-12-30 01:57:35.038595','2026-12-30 01:57:35.038595','2026-12-30 01:57:35.126969','{"culprit_id":"gated-1013265476","outbound":["gated-1013265476"],"template_name":"main","template_scope":"local/gated"}',NULL,NULL);
INSERT INTO "run_node" VALUES(2,1,'gated-3068014532',2,1,0,'gated[0]','[0]','[0]','StepGroup','Succeeded','',NULL,NULL,NULL,'gated',NULL,'2026-12-30 01:57:35.038595','2026-12-30 01:57:35.038595','2026-12-30 01:57:35.056478','{"boundary_id":"gated","parents":["gated"],"template_scope":"local/gated"}',NULL,NULL);
INSERT INTO "run_node" VALUES(2,2,'gated-956814052',2,1,0,'gated[0].make','make','make','Pod','Succeeded','',NULL,NULL,NULL,'gated-3068014532','956814052-1','2026-12-30 01:57:35.038595','2026-12-30 01:57:35.051275','2026-12-30 01:57:35.053332','{"boundary_id":"gated","parents":["gated-3068014532"],"template_name":"make","template_scope":"local/gated","outputs":{"exitCode":"0","artifacts":[{"name":"file","path":"/tmp/file","archive":{"none":{}},"s3":{"key":"gated/gated-make-956814052/file"}}]},"logs":{"main":0},"usage":{"seconds":0.002684,"cpu_seconds":0.001344,"memory_mean":11694080,"memory_peak":11694080}}',NULL,NULL);
INSERT INTO "run_node" VALUES(2,3,'gated-2061210297',3,1,0,'gated[1]','[1]','[1]','StepGroup','Failed','child ''gated-1013265476'' failed','NonZeroExit','it exited with code 1','Read the end of its log.','gated',NULL,'2026-12-30 01:57:35.056478','2026-12-30 01:57:35.056478','2026-12-30 01:57:35.126969','{"boundary_id":"gated","culprit_id":"gated-1013265476","parents":["gated-956814052"],"template_scope":"local/gated"}',NULL,NULL);
INSERT INTO "run_node" VALUES(2,4,'gated-1013265476',3,1,0,'gated[1].use','use','use','Pod','Failed','main: Error (exit code 1)','NonZeroExit','it exited with code 1','Read the end of its log.','gated-2061210297','1013265476-1','2026-12-30 01:57:35.056478','2026-12-30 01:57:35.121621','2026-12-30 01:57:35.122946','{"boundary_id":"gated","parents":["gated-2061210297"],"template_name":"use","template_scope":"local/gated","inputs":{"artifacts":[{"name":"file","archive":{"none":{}},"s3":{"key":"gated/gated-make-956814052/file"},"path":"/tmp/file"}]},"outputs":{"exitCode":"1"},"logs":{"main":0},"usage":{"seconds":0.001926,"cpu_seconds":0.001249,"memory_mean":11694080,"memory_peak":11694080}}',NULL,NULL);
INSERT INTO "run_node" VALUES(3,0,'greeting-wk86x',2,1,0,'greeting-wk86x','greeting-wk86x','pipeline','DAG','Succeeded','',NULL,NULL,NULL,NULL,NULL,'2026-12-30 01:57:35.382583','2026-12-30 01:57:35.382583','2026-12-30 01:57:35.433178','{"outbound":["greeting-wk86x-3029761137"],"template_name":"pipeline","template_scope":"local/greeting-wk86x"}',NULL,NULL);
INSERT INTO "run_node" VALUES(3,1,'greeting-wk86x-3029761137',2,1,0,'greeting-wk86x.one','问候','问候','Pod','Succeeded','',NULL,NULL,NULL,'greeting-wk86x','3029761137-1','2026-12-30 01:57:35.382583','2026-12-30 01:57:35.430800','2026-12-30 01:57:35.431642','{"boundary_id":"greeting-wk86x","parents":["greeting-wk86x"],"template_name":"one","template_scope":"local/greeting-wk86x","outputs":{"exitCode":"0"},"logs":{"main":7},"usage":{"seconds":0.005366,"cpu_seconds":0.001407,"memory_mean":11694080,"memory_peak":11694080}}',NULL,NULL);
INSERT INTO "run_node" VALUES(4,0,'report-dqzg5',2,1,0,'report-dqzg5','report-dqzg5','main','Steps','Succeeded','',NULL,NULL,NULL,NULL,NULL,'2026-12-30 01:57:42.434241','2026-12-30 01:57:42.434241','2026-12-30 01:57:42.535109','{"outbound":["report-dqzg5-604550536"],"template_name":"main","template_scope":"local/report-dqzg5"}',NULL,NULL);
INSERT INTO "run_node" VALUES(4,1,'report-dqzg5-2841781169',2,1,0,'report-dqzg5[0]','[0]','[0]','StepGroup','Succeeded','',NULL,NULL,NULL,'report-dqzg5',NULL,'2026-12-30 01:57:42.434241','2026-12-30 01:57:42.434241','2026-12-30 01:57:42.535109','{"boundary_id":"report-dqzg5","parents":["report-dqzg5"],"template_scope":"local/report-dqzg5"}',NULL,NULL);
INSERT INTO "run_node" VALUES(4,2,'report-dqzg5-604550536',2,1,0,'report-dqzg5[0].say','say','say','Pod','Succeeded','',NULL,NULL,NULL,'report-dqzg5-2841781169','604550536-1','2026-12-30 01:57:42.434241','2026-12-30 01:57:42.527029','2026-12-30 01:57:42.527968','{"boundary_id":"report-dqzg5","parents":["report-dqzg5-2841781169"],"template_ref":{"name":"speaking","template":"say"},"template_scope":"local/report-dqzg5","inputs":{"parameters":[{"name":"text","value":"first 2024-03-08"}]},"outputs":{"exitCode":"0"},"logs":{"main":17},"usage":{"seconds":0.015146,"cpu_seconds":0.001858,"memory_mean":11694080,"memory_peak":11694080}}',NULL,NULL);
INSERT INTO "run_node" VALUES(5,0,'report-kdd8h',3,1,0,'report-kdd8h','report-kdd8h','main','Steps','Succeeded','',NULL,NULL,NULL,NULL,NULL,'2026-12-30 01:57:42.437682','2026-12-30 01:57:42.437682','2026-12-30 01:57:42.568725','{"outbound":["report-kdd8h-3036142638"],"template_name":"main","template_scope":"local/report-kdd8h"}',NULL,NULL);
INSERT INTO "run_node" VALUES(5,1,'report-kdd8h-2899524991',3,1,0,'report-kdd8h[0]','[0]','[0]','StepGroup','Succeeded','',NULL,NULL,NULL,'report-kdd8h',NULL,'2026-12-30 01:57:42.437682','2026-12-30 01:57:42.437682','2026-12-30 01:57:42.568725','{"boundary_id":"report-kdd8h","parents":["report-kdd8h"],"template_scope":"local/report-kdd8h"}',NULL,NULL);
INSERT INTO "run_node" VALUES(5,2,'report-kdd8h-3036142638',3,1,0,'report-kdd8h[0].say','say','say','Pod','Succeeded','',NULL,NULL,NULL,'report-kdd8h-2899524991','3036142638-1','2026-12-30 01:57:42.437682','2026-12-30 01:57:42.532977','2026-12-30 01:57:42.543119','{"boundary_id":"report-kdd8h","parents":["report-kdd8h-2899524991"],"template_ref":{"name":"speaking","template":"say"},"template_scope":"local/report-kdd8h","inputs":{"parameters":[{"name":"text","value":"first 2024-03-09"}]},"outputs":{"exitCode":"0"},"logs":{"main":17},"usage":{"seconds":0.012554,"cpu_seconds":0.001793,"memory_mean":11722752,"memory_peak":11722752}}',NULL,NULL);
INSERT INTO "run_node" VALUES(6,0,'legacy-qbx8d',2,1,0,'legacy-qbx8d','legacy-qbx8d','say','Pod','Succeeded','',NULL,NULL,NULL,NULL,'2264038702-1','2026-12-30 05:27:06.207885','2026-12-30 05:27:06.514082','2026-12-30 05:27:06.515980','{"template_name":"say","template_scope":"local/legacy-qbx8d","outputs":{"exitCode":"0"},"logs":{"main":6},"usage":{"seconds":0.002931,"cpu_seconds":0.001394,"memory_mean":13131776,"memory_peak":13131776}}',NULL,NULL);
CREATE TABLE run_placement (
	run_id INTEGER NOT NULL, 
	candidates TEXT NOT NULL, 
	wanted TEXT, 
	demand TEXT, 
	precedence INTEGER NOT NULL, 
	queued_at DATETIME NOT NULL, 
	first_in_line_at DATETIME, 
	group_id INTEGER, 
	admitted_at DATETIME, 
	terms TEXT, 
	unsure BOOLEAN NOT NULL, 
	parked_at DATETIME, 
	CONSTRAINT pk_run_placement PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_placement_group_id FOREIGN KEY(group_id) REFERENCES resource_group (id) ON DELETE SET NULL, 
	CONSTRAINT fk_run_placement_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE run_pod (
	uid VARCHAR(64) NOT NULL, 
	run_id INTEGER NOT NULL, 
	cluster_id INTEGER NOT NULL, 
	attempt INTEGER NOT NULL, 
	node_id VARCHAR(264), 
	name VARCHAR(253) NOT NULL, 
	namespace VARCHAR(63) NOT NULL, 
	host VARCHAR(253), 
	resource_version VARCHAR(128) NOT NULL, 
	phase VARCHAR(16) NOT NULL, 
	requests TEXT NOT NULL, 
	first_seen_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	deleted_at DATETIME, 
	interrupted BOOLEAN NOT NULL, 
	look_at DATETIME, 
	account TEXT, 
	manifest TEXT NOT NULL, 
	CONSTRAINT pk_run_pod PRIMARY KEY (uid), 
	CONSTRAINT fk_run_pod_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT fk_run_pod_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE run_workflow (
	run_id INTEGER NOT NULL, 
	uid VARCHAR(64), 
	attempt INTEGER NOT NULL, 
	packed_status TEXT, 
	removed_at DATETIME, 
	CONSTRAINT pk_run_workflow PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_workflow_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
CREATE TABLE schedule (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	name VARCHAR(64) NOT NULL, 
	description TEXT NOT NULL, 
	creator_id INTEGER, 
	runner_id INTEGER, 
	created_at DATETIME NOT NULL, 
	updated_at DATETIME NOT NULL, 
	pipeline_id INTEGER, 
	version INTEGER, 
	parameters TEXT NOT NULL, 
	run_options TEXT NOT NULL, 
	cron TEXT NOT NULL, 
	timezone VARCHAR(64) NOT NULL, 
	anchor DATETIME NOT NULL, 
	start_at DATETIME, 
	end_at DATETIME, 
	retimed_at DATETIME, 
	paused_at DATETIME, 
	max_active_runs INTEGER NOT NULL, 
	policy VARCHAR(16) NOT NULL, 
	keep_newest INTEGER NOT NULL, 
	grace_seconds INTEGER NOT NULL, 
	retries INTEGER NOT NULL, 
	retry_delay_seconds INTEGER NOT NULL, 
	depends_on_previous BOOLEAN NOT NULL, 
	dependency_timeout_seconds INTEGER, 
	next_at DATETIME, 
	due_at DATETIME, 
	revision BIGINT NOT NULL, 
	problem TEXT, macros VARCHAR(16), 
	CONSTRAINT fk_schedule_creator_id FOREIGN KEY(creator_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_schedule_pipeline_id FOREIGN KEY(pipeline_id) REFERENCES pipeline (id) ON DELETE SET NULL, 
	CONSTRAINT fk_schedule_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_schedule_runner_id FOREIGN KEY(runner_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT uq_schedule_project_id_name UNIQUE (project_id, name)
);
INSERT INTO "schedule" VALUES(1,1,'nightly','',1,1,'2026-12-30 01:57:35.593420','2026-12-30 01:57:35.593420',2,1,'{"day":"{{slot.time - 1d | %F}}"}','{"format":1,"cluster":null,"groups":[],"priority":null,"experiment":"nights"}','0 2 * * *','America/Chicago','2990-01-01 06:00:00.000000','2990-01-01 06:00:00.000000',NULL,NULL,NULL,1,'run_all',1,60,2,60,0,NULL,'2990-01-01 08:00:00.000000','2990-01-01 08:00:00.000000',5,NULL,NULL);
INSERT INTO "schedule" VALUES(2,1,'leap-day','',1,1,'2026-12-30 01:57:42.919802','2026-12-30 01:57:42.919802',3,NULL,'{}','{"format":1,"cluster":null,"groups":[],"priority":null,"experiment":null}','0 0 29 2 *','Asia/Shanghai','2026-12-30 01:57:42.000000',NULL,NULL,NULL,'2026-12-30 01:57:42.919802',1,'skip',1,60,0,60,0,NULL,'2028-02-28 16:00:00.000000','2028-02-28 16:00:00.000000',1,NULL,NULL);
CREATE TABLE schedule_dependency (
	schedule_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	upstream_id INTEGER NOT NULL, 
	span VARCHAR(16) NOT NULL, 
	shift INTEGER NOT NULL, 
	CONSTRAINT pk_schedule_dependency PRIMARY KEY (schedule_id, position), 
	CONSTRAINT fk_schedule_dependency_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedule (id) ON DELETE CASCADE, 
	CONSTRAINT fk_schedule_dependency_upstream_id FOREIGN KEY(upstream_id) REFERENCES schedule (id) ON DELETE CASCADE
);
CREATE TABLE sign_in_attempt (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name_digest VARCHAR(64) NOT NULL, 
	network VARCHAR(64) NOT NULL, 
	at DATETIME NOT NULL, 
	succeeded BOOLEAN NOT NULL, 
	reported BOOLEAN NOT NULL
);
CREATE TABLE sizing_change (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule_id INTEGER NOT NULL, 
	template TEXT NOT NULL, 
	title TEXT NOT NULL, 
	resource VARCHAR(16) NOT NULL, 
	declared_request BIGINT, 
	declared_limit BIGINT, 
	old_request BIGINT, 
	new_request BIGINT NOT NULL, 
	reason VARCHAR(16) NOT NULL, 
	cause TEXT NOT NULL, 
	run_id INTEGER, 
	created_at DATETIME NOT NULL, 
	undone_at DATETIME, 
	undone_by_id INTEGER, 
	CONSTRAINT fk_sizing_change_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE SET NULL, 
	CONSTRAINT fk_sizing_change_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedule (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sizing_change_undone_by_id FOREIGN KEY(undone_by_id) REFERENCES ab_user (id) ON DELETE SET NULL
);
CREATE TABLE sizing_policy (
	schedule_id INTEGER NOT NULL, 
	enabled BOOLEAN NOT NULL, 
	cpu_min BIGINT, 
	cpu_max BIGINT, 
	memory_min BIGINT, 
	memory_max BIGINT, 
	min_runs INTEGER NOT NULL, 
	revision BIGINT NOT NULL, 
	CONSTRAINT pk_sizing_policy PRIMARY KEY (schedule_id), 
	CONSTRAINT fk_sizing_policy_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedule (id) ON DELETE CASCADE
);
CREATE TABLE slot (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	schedule_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	extra BOOLEAN NOT NULL, 
	origin VARCHAR(16) NOT NULL, 
	backfill_id INTEGER, 
	requester_id INTEGER, 
	state VARCHAR(16) NOT NULL, 
	reason VARCHAR(32) NOT NULL, 
	cause TEXT NOT NULL, 
	changed_at DATETIME NOT NULL, 
	before_ignoring TEXT, 
	run_id INTEGER, 
	run_count INTEGER NOT NULL, 
	retries_used INTEGER NOT NULL, 
	due_at DATETIME, 
	blocked_at DATETIME, 
	awaited_schedule_id BIGINT, 
	awaited_at DATETIME, 
	CONSTRAINT fk_slot_backfill_id FOREIGN KEY(backfill_id) REFERENCES backfill (id) ON DELETE SET NULL, 
	CONSTRAINT fk_slot_requester_id FOREIGN KEY(requester_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_slot_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE SET NULL, 
	CONSTRAINT fk_slot_schedule_id FOREIGN KEY(schedule_id) REFERENCES schedule (id) ON DELETE CASCADE, 
	CONSTRAINT uq_slot_schedule_id_at UNIQUE (schedule_id, at)
);
INSERT INTO "slot" VALUES(1,1,'2024-03-11 07:00:00.000000',0,'clock',NULL,NULL,'ignored','ignored','admin ignored it.','2026-12-30 01:57:35.631879',NULL,NULL,0,0,NULL,NULL,NULL,NULL);
INSERT INTO "slot" VALUES(2,1,'2024-03-09 08:00:00.000000',0,'backfill',1,1,'succeeded','run_succeeded','Its run succeeded.','2026-12-30 01:57:42.627613',NULL,4,1,0,NULL,NULL,NULL,NULL);
INSERT INTO "slot" VALUES(3,1,'2024-03-10 08:00:00.000000',0,'backfill',1,1,'succeeded','run_succeeded','Its run succeeded.','2026-12-30 01:57:42.627613',NULL,5,1,0,NULL,NULL,NULL,NULL);
CREATE TABLE slot_run (
	slot_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	origin VARCHAR(16) NOT NULL, 
	reopened BOOLEAN NOT NULL, 
	CONSTRAINT pk_slot_run PRIMARY KEY (slot_id, number), 
	CONSTRAINT fk_slot_run_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE, 
	CONSTRAINT fk_slot_run_slot_id FOREIGN KEY(slot_id) REFERENCES slot (id) ON DELETE CASCADE, 
	CONSTRAINT uq_slot_run_run_id UNIQUE (run_id)
);
INSERT INTO "slot_run" VALUES(2,1,4,'backfill',0);
INSERT INTO "slot_run" VALUES(3,1,5,'backfill',0);
CREATE TABLE sweep (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project_id INTEGER NOT NULL, 
	requester_id INTEGER, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	removed TEXT NOT NULL, 
	is_complete BOOLEAN NOT NULL, 
	problem TEXT, 
	CONSTRAINT fk_sweep_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_sweep_requester_id FOREIGN KEY(requester_id) REFERENCES ab_user (id) ON DELETE SET NULL
);
CREATE TABLE task_manifest (
	run_id INTEGER NOT NULL, 
	node_number INTEGER NOT NULL, 
	document TEXT NOT NULL, 
	CONSTRAINT pk_task_manifest PRIMARY KEY (run_id, node_number), 
	CONSTRAINT fk_task_manifest_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "task_manifest" VALUES(1,0,'{"format":1,"name":"trained","template":{"name":"train","script":{"image":"alpine","command":["sh"],"source":"echo \"\u8bad\u7ec3 3544790567247868102\"\necho ''{\"metrics\": [{\"name\": \"accuracy\", \"numberValue\": 0.75}]}'' > /tmp/metrics.json\n"},"outputs":{"artifacts":[{"name":"mlpipeline-metrics","path":"/tmp/metrics.json","archive":{"none":{}}}]}}}');
INSERT INTO "task_manifest" VALUES(2,2,'{"format":1,"name":"gated-make-956814052","template":{"name":"make","container":{"image":"alpine","command":["sh","-c","echo made-before > /tmp/file"]},"outputs":{"artifacts":[{"name":"file","path":"/tmp/file","archive":{"none":{}}}]}}}');
INSERT INTO "task_manifest" VALUES(2,4,'{"format":1,"name":"gated-use-1013265476","template":{"name":"use","container":{"image":"alpine","command":["sh","-c","test \"$GATE\" = open && test \"$PASSWORD\" = stored-long-ago && cat /tmp/file"],"env":[{"name":"GATE","valueFrom":{"configMapKeyRef":{"name":"gate","key":"state"}}},{"name":"PASSWORD","valueFrom":{"secretKeyRef":{"name":"database","key":"password"}}}]},"inputs":{"artifacts":[{"name":"file","archive":{"none":{}},"s3":{"key":"gated/gated-make-956814052/file"},"path":"/tmp/file"}]}}}');
INSERT INTO "task_manifest" VALUES(3,1,'{"format":1,"name":"greeting-wk86x-one-3029761137","template":{"name":"one","annotations":{"cubeyard/title":"\u95ee\u5019","cubeyard/task":"one","cubeyard/job-template":"project/greet@1"},"container":{"image":"alpine","command":["sh","-c","test \"$API_KEY\" = kept-in-the-project && echo \u4f60\u597d"],"env":[{"name":"CUBEYARD_EMPTY","value":""}],"terminationMessagePolicy":"FallbackToLogsOnError"}}}');
INSERT INTO "task_manifest" VALUES(4,2,'{"format":1,"name":"report-dqzg5-say-604550536","template":{"name":"say","container":{"image":"alpine","command":["echo","first 2024-03-08"]},"inputs":{"parameters":[{"name":"text","value":"first 2024-03-08"}]}}}');
INSERT INTO "task_manifest" VALUES(5,2,'{"format":1,"name":"report-kdd8h-say-3036142638","template":{"name":"say","container":{"image":"alpine","command":["echo","first 2024-03-09"]},"inputs":{"parameters":[{"name":"text","value":"first 2024-03-09"}]}}}');
INSERT INTO "task_manifest" VALUES(6,0,'{"format":1,"name":"legacy-qbx8d","template":{"name":"say","container":{"image":"busybox","command":["echo","hello"]}}}');
CREATE TABLE task_usage (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER, 
	node_number INTEGER NOT NULL, 
	node_id VARCHAR(264) NOT NULL, 
	project_id INTEGER NOT NULL, 
	cluster_id INTEGER NOT NULL, 
	runner_id INTEGER, 
	template VARCHAR(253) NOT NULL, 
	name TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	finished_at DATETIME, 
	seconds DOUBLE NOT NULL, 
	phase VARCHAR(16) NOT NULL, 
	out_of_memory BOOLEAN NOT NULL, 
	containers INTEGER NOT NULL, 
	cpu_request BIGINT, 
	cpu_limit BIGINT, 
	memory_request BIGINT, 
	memory_limit BIGINT, 
	gpus INTEGER NOT NULL, 
	sample_count BIGINT NOT NULL, 
	cpu_mean DOUBLE, 
	cpu_high DOUBLE, 
	memory_mean BIGINT, 
	memory_peak BIGINT, 
	gpu_mean DOUBLE, 
	gpu_memory_peak BIGINT, 
	gap VARCHAR(32), 
	sampled_at DATETIME, 
	memory_pressure DOUBLE, 
	gpu_idle_since DATETIME, 
	tally TEXT, 
	CONSTRAINT fk_task_usage_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT fk_task_usage_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE, 
	CONSTRAINT fk_task_usage_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE SET NULL, 
	CONSTRAINT fk_task_usage_runner_id FOREIGN KEY(runner_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT uq_task_usage_run_id_node_number UNIQUE (run_id, node_number)
);
INSERT INTO "task_usage" VALUES(1,1,0,'trained',1,1,1,'train','train','2026-12-30 01:57:34.927278','2026-12-30 01:57:34.931083',0.003805,'Succeeded',0,1,NULL,NULL,NULL,NULL,0,0,1.45850040096230941346e+02,145.85,11563008,11563008,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_usage" VALUES(2,2,2,'gated-956814052',1,1,1,'make','make','2026-12-30 01:57:35.051275','2026-12-30 01:57:35.053332',0.002057,'Succeeded',0,1,NULL,NULL,NULL,NULL,0,0,5.00745156482861318624e+02,500.745,11694080,11694080,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_usage" VALUES(3,2,4,'gated-1013265476',1,1,1,'use','use','2026-12-30 01:57:35.121621','2026-12-30 01:57:35.122946',0.001325,'Failed',0,1,NULL,NULL,NULL,NULL,0,0,6.4849428868120446625e+02,648.494,11694080,11694080,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_usage" VALUES(4,3,1,'greeting-wk86x-3029761137',1,1,1,'one','问候','2026-12-30 01:57:35.430800','2026-12-30 01:57:35.431642',0.000842,'Succeeded',0,1,NULL,NULL,NULL,NULL,0,0,2.62206485277674232752e+02,262.206,11694080,11694080,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_usage" VALUES(5,4,2,'report-dqzg5-604550536',1,1,1,'speaking/say','say','2026-12-30 01:57:42.527029','2026-12-30 01:57:42.527968',0.000939,'Succeeded',0,1,NULL,NULL,NULL,NULL,0,0,1.22672652845635823839e+02,122.673,11694080,11694080,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "task_usage" VALUES(6,5,2,'report-kdd8h-3036142638',1,1,1,'speaking/say','say','2026-12-30 01:57:42.532977','2026-12-30 01:57:42.543119',0.010142,'Succeeded',0,1,NULL,NULL,NULL,NULL,0,0,1.42823004620041444918e+02,142.823,11722752,11722752,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE unsettled_run (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	CONSTRAINT fk_unsettled_run_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "unsettled_run" VALUES(6,6);
CREATE TABLE usage_sample (
	usage_id INTEGER NOT NULL, 
	at DATETIME NOT NULL, 
	seconds DOUBLE NOT NULL, 
	cpu DOUBLE, 
	cpu_peak DOUBLE, 
	memory BIGINT NOT NULL, 
	memory_peak BIGINT NOT NULL, 
	gpu DOUBLE, 
	gpu_memory BIGINT, 
	CONSTRAINT pk_usage_sample PRIMARY KEY (usage_id, at), 
	CONSTRAINT fk_usage_sample_usage_id FOREIGN KEY(usage_id) REFERENCES task_usage (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
CREATE UNIQUE INDEX idx_api_key_lookup_hash ON ab_api_key (lookup_hash);
CREATE INDEX idx_api_key_prefix ON ab_api_key (key_prefix);
CREATE INDEX idx_api_key_user_id ON ab_api_key (user_id);
CREATE INDEX idx_group_id ON ab_group_role (group_id);
CREATE INDEX idx_group_role_id ON ab_group_role (role_id);
CREATE INDEX idx_permission_id ON ab_permission_view (permission_id);
CREATE INDEX idx_view_menu_id ON ab_permission_view (view_menu_id);
CREATE INDEX idx_user_group_id ON ab_user_group (group_id);
CREATE INDEX idx_user_id ON ab_user_group (user_id);
CREATE INDEX ix_api_token_user_id ON api_token (user_id);
CREATE INDEX ix_cluster_grant_project_id ON cluster_grant (project_id);
CREATE INDEX ix_project_member_user_id ON project_member (user_id);
CREATE INDEX ix_project_object_project_id ON project_object (project_id);
CREATE INDEX ix_run_creator_id ON run (creator_id);
CREATE INDEX ix_run_finished_at_driver ON run (finished_at, driver);
CREATE INDEX ix_run_name ON run (name);
CREATE INDEX ix_run_project_id_id ON run (project_id, id);
CREATE INDEX ix_run_project_id_phase_id ON run (project_id, phase, id);
CREATE INDEX ix_run_resubmitted_from_id ON run (resubmitted_from_id);
CREATE INDEX idx_permission_view_id ON ab_permission_view_role (permission_view_id);
CREATE INDEX idx_role_id ON ab_permission_view_role (role_id);
CREATE INDEX ix_cache_entry_run_id ON cache_entry (run_id);
CREATE INDEX ix_lock_request_lock_digest_slot_turn_run_id_id ON lock_request (lock_digest, slot, turn, run_id, id);
CREATE INDEX ix_resource_grant_cluster_id ON resource_grant (cluster_id);
CREATE INDEX ix_run_event_run_id_id ON run_event (run_id, id);
CREATE INDEX ix_run_event_run_id_node_id ON run_event (run_id, node_id);
CREATE INDEX ix_run_node_run_id_node_id ON run_node (run_id, node_id);
CREATE INDEX ix_run_node_run_id_revision ON run_node (run_id, revision);
CREATE INDEX ix_audit_entry_action_id ON audit_entry (action, id);
CREATE INDEX ix_audit_entry_project_id_id ON audit_entry (project_id, id);
CREATE INDEX ix_audit_entry_user_id_id ON audit_entry (user_id, id);
CREATE INDEX ix_sign_in_attempt_at ON sign_in_attempt (at);
CREATE INDEX ix_sign_in_attempt_name_digest_at ON sign_in_attempt (name_digest, at);
CREATE INDEX ix_sign_in_attempt_network_at ON sign_in_attempt (network, at);
CREATE INDEX ix_browser_session_created_at ON browser_session (created_at);
CREATE INDEX ix_browser_session_user_id ON browser_session (user_id);
CREATE INDEX ix_job_template_project_id ON job_template (project_id);
CREATE INDEX ix_oauth_identity_user_id ON oauth_identity (user_id);
CREATE INDEX ix_job_template_version_author_id ON job_template_version (author_id);
CREATE INDEX ix_metrics_file_is_read_run_id ON metrics_file (is_read, run_id);
CREATE INDEX ix_pipeline_version_author_id ON pipeline_version (author_id);
CREATE INDEX ix_run_label_name_value_run_id ON run_label (name, value, run_id);
CREATE INDEX ix_run_metric_run_id_node_number ON run_metric (run_id, node_number);
CREATE INDEX ix_run_experiment_id_phase_id ON run (experiment_id, phase, id);
CREATE INDEX ix_resource_group_cluster_id ON resource_group (cluster_id);
CREATE INDEX ix_cluster_event_cluster_id ON cluster_event (cluster_id);
CREATE INDEX ix_cluster_event_object_uid ON cluster_event (object_uid);
CREATE INDEX ix_cluster_event_run_id_last_at ON cluster_event (run_id, last_at);
CREATE INDEX ix_cluster_object_cluster_id_kind_deleted_at ON cluster_object (cluster_id, kind, deleted_at);
CREATE INDEX ix_cluster_object_namespace_name ON cluster_object (namespace, name);
CREATE INDEX ix_cluster_object_run_id ON cluster_object (run_id);
CREATE INDEX ix_pod_log_state_run_id ON pod_log (state, run_id);
CREATE INDEX ix_resource_group_grant_project_id ON resource_group_grant (project_id);
CREATE INDEX ix_run_placement_group_id ON run_placement (group_id);
CREATE INDEX ix_run_pod_cluster_id_deleted_at ON run_pod (cluster_id, deleted_at);
CREATE INDEX ix_run_pod_run_id_node_id ON run_pod (run_id, node_id);
CREATE INDEX ix_run_workflow_removed_at_run_id ON run_workflow (removed_at, run_id);
CREATE INDEX ix_sweep_project_id_id ON sweep (project_id, id);
CREATE INDEX ix_sweep_requester_id ON sweep (requester_id);
CREATE INDEX ix_alert_created_at ON alert (created_at);
CREATE INDEX ix_alert_pipeline_id ON alert (pipeline_id);
CREATE INDEX ix_alert_project_id_id ON alert (project_id, id);
CREATE INDEX ix_alert_routed_id ON alert (routed, id);
CREATE INDEX ix_alert_run_uid ON alert (run_uid);
CREATE INDEX ix_alert_runner_id ON alert (runner_id);
CREATE INDEX ix_alert_delivery_channel_id_event_id ON alert_delivery (channel_id, event, id);
CREATE INDEX ix_alert_delivery_created_at ON alert_delivery (created_at);
CREATE INDEX ix_alert_delivery_due_at ON alert_delivery (due_at);
CREATE INDEX ix_alert_delivery_project_id_id ON alert_delivery (project_id, id);
CREATE INDEX ix_alert_delivery_user_id_project_id_event_id ON alert_delivery (user_id, project_id, event, id);
CREATE INDEX ix_alert_rule_event_enabled ON alert_rule (event, enabled);
CREATE INDEX ix_run_expiry_is_done_run_id ON run_expiry (is_done, run_id);
CREATE INDEX ix_schedule_creator_id ON schedule (creator_id);
CREATE INDEX ix_schedule_due_at ON schedule (due_at);
CREATE INDEX ix_schedule_pipeline_id ON schedule (pipeline_id);
CREATE INDEX ix_schedule_runner_id ON schedule (runner_id);
CREATE INDEX ix_task_usage_cluster_id ON task_usage (cluster_id);
CREATE INDEX ix_task_usage_finished_at_cluster_id ON task_usage (finished_at, cluster_id);
CREATE INDEX ix_task_usage_project_id_finished_at ON task_usage (project_id, finished_at);
CREATE INDEX ix_task_usage_runner_id ON task_usage (runner_id);
CREATE INDEX ix_unsettled_run_run_id ON unsettled_run (run_id);
CREATE INDEX ix_alert_delivery_part_alert_id ON alert_delivery_part (alert_id);
CREATE INDEX ix_alert_notice_user_id_is_read_alert_id ON alert_notice (user_id, is_read, alert_id);
CREATE INDEX ix_alert_rule_channel_channel_id ON alert_rule_channel (channel_id);
CREATE INDEX ix_alert_rule_member_user_id ON alert_rule_member (user_id);
CREATE INDEX ix_backfill_creator_id ON backfill (creator_id);
CREATE INDEX ix_backfill_schedule_id_finished_at ON backfill (schedule_id, finished_at);
CREATE INDEX ix_schedule_dependency_upstream_id ON schedule_dependency (upstream_id);
CREATE INDEX ix_sizing_change_run_id ON sizing_change (run_id);
CREATE INDEX ix_sizing_change_schedule_id_id ON sizing_change (schedule_id, id);
CREATE INDEX ix_sizing_change_undone_by_id ON sizing_change (undone_by_id);
CREATE INDEX ix_slot_awaited_schedule_id ON slot (awaited_schedule_id);
CREATE INDEX ix_slot_backfill_id_state_at ON slot (backfill_id, state, at);
CREATE INDEX ix_slot_due_at ON slot (due_at);
CREATE INDEX ix_slot_line ON slot (state, schedule_id, backfill_id, origin, at);
CREATE INDEX ix_slot_requester_id ON slot (requester_id);
CREATE INDEX ix_slot_run_id ON slot (run_id);
CREATE INDEX ix_slot_run_reopened ON slot_run (reopened);
CREATE INDEX ix_run_listed ON run (project_id, id, phase, creator_id, experiment_id, created_at, name, display_name);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('cluster',1);
INSERT INTO "sqlite_sequence" VALUES('project',1);
INSERT INTO "sqlite_sequence" VALUES('ab_user',1);
INSERT INTO "sqlite_sequence" VALUES('audit_entry',32);
INSERT INTO "sqlite_sequence" VALUES('api_token',2);
INSERT INTO "sqlite_sequence" VALUES('run',6);
INSERT INTO "sqlite_sequence" VALUES('run_event',52);
INSERT INTO "sqlite_sequence" VALUES('unsettled_run',6);
INSERT INTO "sqlite_sequence" VALUES('experiment',3);
INSERT INTO "sqlite_sequence" VALUES('pipeline',4);
INSERT INTO "sqlite_sequence" VALUES('pipeline_version',5);
INSERT INTO "sqlite_sequence" VALUES('schedule',2);
INSERT INTO "sqlite_sequence" VALUES('slot',3);
INSERT INTO "sqlite_sequence" VALUES('backfill',1);
INSERT INTO "sqlite_sequence" VALUES('task_usage',6);
INSERT INTO "sqlite_sequence" VALUES('alert_channel',1);
COMMIT;
