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
INSERT INTO "ab_user" VALUES(1,'Admin','User','admin','!',1,'admin@example.org',NULL,NULL,NULL,NULL,NULL,NULL,NULL);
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
INSERT INTO "alembic_version" VALUES('0001');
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
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_cluster_name UNIQUE (name)
);
INSERT INTO "cluster" VALUES(1,'local','local','2026-12-25 15:30:13.961454');
CREATE TABLE cluster_grant (
	cluster_id INTEGER NOT NULL, 
	project_id INTEGER NOT NULL, 
	CONSTRAINT pk_cluster_grant PRIMARY KEY (cluster_id, project_id), 
	CONSTRAINT fk_cluster_grant_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id) ON DELETE CASCADE, 
	CONSTRAINT fk_cluster_grant_project_id FOREIGN KEY(project_id) REFERENCES project (id) ON DELETE CASCADE
);
INSERT INTO "cluster_grant" VALUES(1,1);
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
CREATE TABLE project (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name VARCHAR(64) NOT NULL, 
	description TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	CONSTRAINT uq_project_name UNIQUE (name)
);
INSERT INTO "project" VALUES(1,'default','Used wherever no project is named.','2026-12-25 15:30:13.963175');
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
INSERT INTO "project_member" VALUES(1,1,1,'owner','2026-12-25 15:30:13.969259');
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
INSERT INTO "project_object" VALUES(1,1,1,'Secret','database','{"apiVersion":"v1","kind":"Secret","metadata":{"name":"database"},"data":{"password":null}}','gAAAAABrLowGleDk4wM3A_eGcUhE2mR5qa5rYIN1YASXf-5SEa-KGT1OAI3YWUZLI6_y3dPohxuMwkFOR70tLstWanoPzY3jkznWOR9LfkOl_xulGGulu81wDz8ZWaZ7kf8uOw4nY8hHe9kDx8M75iVKAJRN46EuZVQt6qKZVr8hx0PbJggihBAW9TNs5fRdtPLBHQN95g7TQBmbAdP90zX8hO1NaC505fIKH5RvlDh_tvFTieLhWeo=','2026-12-25 15:30:14.010558','2026-12-25 15:30:14.008138');
INSERT INTO "project_object" VALUES(2,1,1,'ConfigMap','gate','{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"gate"},"data":{"state":"closed"}}',NULL,'2026-12-25 15:30:14.014771','2026-12-25 15:30:14.014285');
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
	finished_at DATETIME, 
	CONSTRAINT fk_run_cluster_id FOREIGN KEY(cluster_id) REFERENCES cluster (id), 
	CONSTRAINT fk_run_creator_id FOREIGN KEY(creator_id) REFERENCES ab_user (id) ON DELETE SET NULL, 
	CONSTRAINT fk_run_project_id FOREIGN KEY(project_id) REFERENCES project (id), 
	CONSTRAINT fk_run_resubmitted_from_id FOREIGN KEY(resubmitted_from_id) REFERENCES run (id) ON DELETE SET NULL, 
	CONSTRAINT uq_run_project_id_artifact_folder UNIQUE (project_id, artifact_folder), 
	CONSTRAINT uq_run_project_id_idempotency_key UNIQUE (project_id, idempotency_key), 
	CONSTRAINT uq_run_trace_id UNIQUE (trace_id), 
	CONSTRAINT uq_run_uid UNIQUE (uid)
);
INSERT INTO "run" VALUES(1,'c3033669-a256-4253-ae05-a37c9b5dc087','8143b3076ac12a74a590a7b5d64bde0a','trained',1,1,1,NULL,NULL,'8179d76b6764413d55d9556340c19fa49a6fc37463cc191c90d74c95dd9f73ea','trained',0,'{"seed":"3544790567247868102"}','{"team":"vision"}','{}','2026-12-25 15:30:16.258336',0,NULL,NULL,1,0,NULL,2,'Succeeded','Succeeded','',NULL,NULL,NULL,NULL,NULL,1,1,1,'2026-12-25 15:30:16.470053','2026-12-25 15:30:16.592090');
INSERT INTO "run" VALUES(2,'20bf75fe-ae17-4463-add1-327a6d21996c','a8f1829cb95523fb1c995f79b1727fd7','gated',1,1,1,NULL,NULL,'4eaaeb0b4ce931ccf59670039d8972bf7d2f688ff2a471fef61abc4038407bfe','gated',0,'{}','{}','{}','2026-12-25 15:30:18.486315',0,NULL,NULL,1,0,NULL,3,'Failed','Failed','child ''gated-1013265476'' failed','NonZeroExit','use failed: it exited with code 1.','Read the end of its log.','gated-1013265476',NULL,2,2,5,'2026-12-25 15:30:18.679534','2026-12-25 15:30:18.806967');
CREATE TABLE run_document (
	run_id INTEGER NOT NULL, 
	workflow TEXT NOT NULL, 
	library TEXT NOT NULL, 
	encrypted_secrets TEXT, 
	CONSTRAINT pk_run_document PRIMARY KEY (run_id), 
	CONSTRAINT fk_run_document_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "run_document" VALUES(1,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","name":"trained","labels":{"team":"vision"},"uid":"c3033669-a256-4253-ae05-a37c9b5dc087","creationTimestamp":"2026-12-25T15:30:16Z"},"spec":{"entrypoint":"train","arguments":{"parameters":[{"name":"seed","value":"3544790567247868102"}]},"templates":[{"name":"train","script":{"image":"alpine","command":["sh"],"source":"echo \"\u8bad\u7ec3 {{workflow.parameters.seed}}\"\necho ''{\"metrics\": [{\"name\": \"accuracy\", \"numberValue\": 0.75}]}'' > /tmp/metrics.json\n"},"outputs":{"artifacts":[{"name":"mlpipeline-metrics","path":"/tmp/metrics.json","archive":{"none":{}}}]}}]}}','[]',NULL);
INSERT INTO "run_document" VALUES(2,'{"apiVersion":"argoproj.io/v1alpha1","kind":"Workflow","metadata":{"namespace":"default","name":"gated","uid":"20bf75fe-ae17-4463-add1-327a6d21996c","creationTimestamp":"2026-12-25T15:30:18Z"},"spec":{"entrypoint":"main","templates":[{"name":"main","steps":[[{"name":"make","template":"make"}],[{"name":"use","template":"use","arguments":{"artifacts":[{"name":"file","from":"{{steps.make.outputs.artifacts.file}}"}]}}]]},{"name":"make","container":{"image":"alpine","command":["sh","-c","echo made-before > /tmp/file"]},"outputs":{"artifacts":[{"name":"file","path":"/tmp/file","archive":{"none":{}}}]}},{"name":"use","inputs":{"artifacts":[{"name":"file","path":"/tmp/file"}]},"container":{"image":"alpine","command":["sh","-c","test \"$GATE\" = open && test \"$PASSWORD\" = stored-long-ago && cat /tmp/file"],"env":[{"name":"GATE","valueFrom":{"configMapKeyRef":{"name":"gate","key":"state"}}},{"name":"PASSWORD","valueFrom":{"secretKeyRef":{"name":"database","key":"password"}}}]}}]}}','[]',NULL);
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
INSERT INTO "run_event" VALUES(1,'2026-12-25 15:30:16.258336',1,NULL,'saved','info','admin submitted trained.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(2,'2026-12-25 15:30:16.258336',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(3,'2026-12-25 15:30:16.258336',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(4,'2026-12-25 15:30:16.470053',1,NULL,'started','info','The run started.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(5,'2026-12-25 15:30:16.470053',1,'trained','queued','info','train is queued.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(6,'2026-12-25 15:30:16.587157',1,'trained','started','info','train started.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(7,'2026-12-25 15:30:16.588994',1,'trained','ended','info','train succeeded after 2 ms.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(8,'2026-12-25 15:30:16.592090',1,NULL,'ended','info','The run succeeded after 122 ms.',NULL,NULL,1);
INSERT INTO "run_event" VALUES(9,'2026-12-25 15:30:18.486315',1,NULL,'saved','info','admin submitted gated.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(10,'2026-12-25 15:30:18.486315',1,NULL,'warning','warning','Local runs ignore `image`: tasks are processes of this machine, and use its programs.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(11,'2026-12-25 15:30:18.486315',1,NULL,'queued','info','The run is queued on cluster local.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(12,'2026-12-25 15:30:18.679534',1,NULL,'started','info','The run started.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(13,'2026-12-25 15:30:18.679534',1,'gated-956814052','queued','info','make is queued.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(14,'2026-12-25 15:30:18.773225',1,'gated-956814052','started','info','make started.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(15,'2026-12-25 15:30:18.774837',1,'gated-956814052','ended','info','make succeeded after 2 ms.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(16,'2026-12-25 15:30:18.777309',1,'gated-1013265476','queued','info','use is queued.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(17,'2026-12-25 15:30:18.803898',1,'gated-1013265476','staged','info','use has its inputs: 1 artifact, 12 bytes.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(18,'2026-12-25 15:30:18.804821',1,'gated-1013265476','started','info','use started.',NULL,NULL,2);
INSERT INTO "run_event" VALUES(19,'2026-12-25 15:30:18.806167',1,'gated-1013265476','ended','error','use failed: it exited with code 1.','NonZeroExit','Read the end of its log.',2);
INSERT INTO "run_event" VALUES(20,'2026-12-25 15:30:18.806967',1,NULL,'ended','error','The run ended as Failed after 127 ms. use failed: it exited with code 1.','NonZeroExit','Read the end of its log.',2);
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
	resume_with TEXT, 
	CONSTRAINT pk_run_node PRIMARY KEY (run_id, number), 
	CONSTRAINT fk_run_node_run_id FOREIGN KEY(run_id) REFERENCES run (id) ON DELETE CASCADE
);
INSERT INTO "run_node" VALUES(1,0,'trained',2,1,0,'trained','trained','train','Pod','Succeeded','',NULL,NULL,NULL,NULL,'1285450624-1','2026-12-25 15:30:16.470053','2026-12-25 15:30:16.587157','2026-12-25 15:30:16.588994','{"template_name":"train","template_scope":"local/trained","outputs":{"exitCode":"0","artifacts":[{"name":"mlpipeline-metrics","path":"/tmp/metrics.json","archive":{"none":{}},"s3":{"key":"trained/trained/metrics.json"}}]},"logs":{"main":27}}',NULL);
INSERT INTO "run_node" VALUES(2,0,'gated',3,1,0,'gated','gated','main','Steps','Failed','child ''gated-1013265476'' failed','NonZeroExit','it exited with code 1','Read the end of its log.',NULL,NULL,'2026-12-25 15:30:18.679534','2026-12-25 15:30:18.679534','2026-12-25 15:30:18.806967','{"culprit_id":"gated-1013265476","outbound":["gated-1013265476"],"template_name":"main","template_scope":"local/gated"}',NULL);
INSERT INTO "run_node" VALUES(2,1,'gated-3068014532',2,1,0,'gated[0]','[0]','[0]','StepGroup','Succeeded','',NULL,NULL,NULL,'gated',NULL,'2026-12-25 15:30:18.679534','2026-12-25 15:30:18.679534','2026-12-25 15:30:18.777309','{"boundary_id":"gated","parents":["gated"],"template_scope":"local/gated"}',NULL);
INSERT INTO "run_node" VALUES(2,2,'gated-956814052',2,1,0,'gated[0].make','make','make','Pod','Succeeded','',NULL,NULL,NULL,'gated-3068014532','956814052-1','2026-12-25 15:30:18.679534','2026-12-25 15:30:18.773225','2026-12-25 15:30:18.774837','{"boundary_id":"gated","parents":["gated-3068014532"],"template_name":"make","template_scope":"local/gated","outputs":{"exitCode":"0","artifacts":[{"name":"file","path":"/tmp/file","archive":{"none":{}},"s3":{"key":"gated/gated-make-956814052/file"}}]},"logs":{"main":0}}',NULL);
INSERT INTO "run_node" VALUES(2,3,'gated-2061210297',3,1,0,'gated[1]','[1]','[1]','StepGroup','Failed','child ''gated-1013265476'' failed','NonZeroExit','it exited with code 1','Read the end of its log.','gated',NULL,'2026-12-25 15:30:18.777309','2026-12-25 15:30:18.777309','2026-12-25 15:30:18.806967','{"boundary_id":"gated","culprit_id":"gated-1013265476","parents":["gated-956814052"],"template_scope":"local/gated"}',NULL);
INSERT INTO "run_node" VALUES(2,4,'gated-1013265476',3,1,0,'gated[1].use','use','use','Pod','Failed','main: Error (exit code 1)','NonZeroExit','it exited with code 1','Read the end of its log.','gated-2061210297','1013265476-1','2026-12-25 15:30:18.777309','2026-12-25 15:30:18.804821','2026-12-25 15:30:18.806167','{"boundary_id":"gated","parents":["gated-2061210297"],"template_name":"use","template_scope":"local/gated","inputs":{"artifacts":[{"name":"file","archive":{"none":{}},"s3":{"key":"gated/gated-make-956814052/file"},"path":"/tmp/file"}]},"outputs":{"exitCode":"1"},"logs":{"main":0}}',NULL);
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
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('ab_user',1);
INSERT INTO "sqlite_sequence" VALUES('cluster',1);
INSERT INTO "sqlite_sequence" VALUES('project',1);
INSERT INTO "sqlite_sequence" VALUES('run',2);
INSERT INTO "sqlite_sequence" VALUES('run_event',20);
COMMIT;
