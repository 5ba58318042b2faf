BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0004');
CREATE TABLE approvals (
	id INTEGER NOT NULL, 
	author TEXT NOT NULL, 
	proposal TEXT NOT NULL, 
	reason TEXT, 
	approved_at DATETIME NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE baseline_samples (
	id INTEGER NOT NULL, 
	baseline_id INTEGER NOT NULL, 
	variant INTEGER NOT NULL, 
	response_id INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(baseline_id) REFERENCES baselines (id), 
	FOREIGN KEY(response_id) REFERENCES responses (id)
);
INSERT INTO "baseline_samples" VALUES(1,1,0,1);
INSERT INTO "baseline_samples" VALUES(2,1,0,2);
INSERT INTO "baseline_samples" VALUES(3,1,0,3);
CREATE TABLE baselines (
	id INTEGER NOT NULL, 
	request_id INTEGER NOT NULL, 
	line TEXT NOT NULL, 
	version INTEGER NOT NULL, 
	action TEXT NOT NULL, 
	replaces_id INTEGER, 
	source_response_id INTEGER, 
	carried JSON NOT NULL, 
	definition JSON NOT NULL, 
	summary TEXT NOT NULL, 
	author TEXT NOT NULL, 
	reason TEXT, 
	created_at DATETIME NOT NULL, 
	ended_as TEXT, 
	ended_by TEXT, 
	ended_at DATETIME, 
	PRIMARY KEY (id), 
	FOREIGN KEY(replaces_id) REFERENCES baselines (id), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	FOREIGN KEY(source_response_id) REFERENCES responses (id), 
	CONSTRAINT one_version UNIQUE (request_id, version)
);
INSERT INTO "baselines" VALUES(1,1,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/users/1"}','3 samples','tester',NULL,'2026-12-30 01:53:42.907347',NULL,NULL,NULL);
CREATE TABLE bodies (
	hash TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (hash)
);
INSERT INTO "bodies" VALUES('1b8ed6b2c9636cb2c9656e406e934191def72f00874214d2bb61d5c618378df1','{"id": 1, "score": 71, "level": 3}');
INSERT INTO "bodies" VALUES('3bb2ef3467a28a96214016d90f5521805c4819187906b73ed3d7232e473a6654','{"id": 1, "level": 4}');
CREATE TABLE claims (
	"key" TEXT NOT NULL, 
	claimed_at DATETIME NOT NULL, 
	PRIMARY KEY ("key")
);
CREATE TABLE findings (
	id INTEGER NOT NULL, 
	result_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	path TEXT, 
	"before" TEXT, 
	"after" TEXT, 
	message TEXT NOT NULL, 
	count INTEGER NOT NULL, 
	detail TEXT, 
	first_run_id INTEGER, 
	last_good_run_id INTEGER, known TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(first_run_id) REFERENCES runs (id), 
	FOREIGN KEY(last_good_run_id) REFERENCES runs (id), 
	FOREIGN KEY(result_id) REFERENCES results (id)
);
INSERT INTO "findings" VALUES(1,2,'removed','$.score','71',NULL,'was 71 (integer), present in 3 of 3 samples',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(2,2,'value','$.level','3','4','3 -> 4',1,NULL,2,1,NULL);
CREATE TABLE identity (
	store_id TEXT NOT NULL, 
	PRIMARY KEY (store_id)
);
INSERT INTO "identity" VALUES('e427bc742c894a7ab457ea1a30e11d6b');
CREATE TABLE notices (
	audience TEXT NOT NULL, 
	request_id INTEGER NOT NULL, 
	line TEXT NOT NULL, 
	findings JSON NOT NULL, 
	conversation TEXT NOT NULL, 
	PRIMARY KEY (audience, request_id, line), 
	FOREIGN KEY(request_id) REFERENCES requests (id)
);
CREATE TABLE requests (
	id INTEGER NOT NULL, 
	suite TEXT NOT NULL, 
	environment TEXT NOT NULL, 
	name TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT one_request UNIQUE (suite, environment, name)
);
INSERT INTO "requests" VALUES(1,'shop','default','profile');
CREATE TABLE responses (
	id INTEGER NOT NULL, 
	request_id INTEGER NOT NULL, 
	run_id INTEGER, 
	shape_id INTEGER, 
	gist TEXT NOT NULL, 
	method TEXT NOT NULL, 
	url TEXT NOT NULL, 
	status INTEGER NOT NULL, 
	headers JSON NOT NULL, 
	body_hash TEXT NOT NULL, 
	is_binary BOOLEAN NOT NULL, 
	elapsed_ms FLOAT NOT NULL, 
	captured_at DATETIME NOT NULL, 
	definition JSON NOT NULL, echoes JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(body_hash) REFERENCES bodies (hash), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	FOREIGN KEY(run_id) REFERENCES runs (id), 
	FOREIGN KEY(shape_id) REFERENCES shapes (id)
);
INSERT INTO "responses" VALUES(1,1,1,1,'eaae2b53c7751123','GET','http://127.0.0.1:40237/users/1',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 01:53:42 GMT", "content-type": "application/json", "content-length": "34"}','1b8ed6b2c9636cb2c9656e406e934191def72f00874214d2bb61d5c618378df1',0,5.0,'2026-12-30 01:53:42.871218','{"method": "GET", "path": "/users/1"}','{}');
INSERT INTO "responses" VALUES(2,1,1,1,'eaae2b53c7751123','GET','http://127.0.0.1:40237/users/1',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 01:53:42 GMT", "content-type": "application/json", "content-length": "34"}','1b8ed6b2c9636cb2c9656e406e934191def72f00874214d2bb61d5c618378df1',0,2.9,'2026-12-30 01:53:42.877852','{"method": "GET", "path": "/users/1"}','{}');
INSERT INTO "responses" VALUES(3,1,1,1,'eaae2b53c7751123','GET','http://127.0.0.1:40237/users/1',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 01:53:42 GMT", "content-type": "application/json", "content-length": "34"}','1b8ed6b2c9636cb2c9656e406e934191def72f00874214d2bb61d5c618378df1',0,3.1,'2026-12-30 01:53:42.884392','{"method": "GET", "path": "/users/1"}','{}');
INSERT INTO "responses" VALUES(4,1,2,2,'d3a434b28736959d','GET','http://127.0.0.1:40237/users/1',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 01:53:45 GMT", "content-type": "application/json", "content-length": "21"}','3bb2ef3467a28a96214016d90f5521805c4819187906b73ed3d7232e473a6654',0,1.0,'2026-12-30 01:53:45.764711','{"method": "GET", "path": "/users/1"}','{}');
CREATE TABLE results (
	id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	request_id INTEGER NOT NULL, 
	line TEXT NOT NULL, 
	verdict TEXT NOT NULL, 
	is_clean BOOLEAN NOT NULL, 
	recorded BOOLEAN NOT NULL, 
	response_id INTEGER, 
	shape_id INTEGER, 
	baseline_id INTEGER, 
	error TEXT, 
	muted JSON NOT NULL, 
	notes JSON NOT NULL, compared_id INTEGER, details JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(baseline_id) REFERENCES baselines (id), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	FOREIGN KEY(response_id) REFERENCES responses (id), 
	FOREIGN KEY(run_id) REFERENCES runs (id), 
	FOREIGN KEY(shape_id) REFERENCES shapes (id)
);
INSERT INTO "results" VALUES(1,1,1,'','new',1,1,3,1,1,NULL,'[]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:4", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(2,2,1,'','regressed',0,0,4,2,1,NULL,'[]','[]',3,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:4", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	suite TEXT NOT NULL, 
	environment TEXT NOT NULL, 
	branch TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	commit_id TEXT, 
	ci_url TEXT, 
	suite_file TEXT, base_url TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES(1,'record','shop','default','main','2026-12-30 01:53:42.861746',NULL,NULL,'shop.yaml','http://127.0.0.1:40237');
INSERT INTO "runs" VALUES(2,'check','shop','default','main','2026-12-30 01:53:45.755049',NULL,NULL,'shop.yaml','http://127.0.0.1:40237');
CREATE TABLE shape_fields (
	shape_id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	name TEXT NOT NULL, 
	type TEXT NOT NULL, 
	FOREIGN KEY(shape_id) REFERENCES shapes (id)
);
INSERT INTO "shape_fields" VALUES(1,'$','','object');
INSERT INTO "shape_fields" VALUES(1,'$.id','id','number');
INSERT INTO "shape_fields" VALUES(1,'$.level','level','number');
INSERT INTO "shape_fields" VALUES(1,'$.score','score','number');
INSERT INTO "shape_fields" VALUES(2,'$','','object');
INSERT INTO "shape_fields" VALUES(2,'$.id','id','number');
INSERT INTO "shape_fields" VALUES(2,'$.level','level','number');
CREATE TABLE shapes (
	id INTEGER NOT NULL, 
	hash TEXT NOT NULL, 
	endpoint TEXT NOT NULL, 
	status INTEGER NOT NULL, 
	body_hash TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(body_hash) REFERENCES bodies (hash), 
	CONSTRAINT one_shape UNIQUE (hash)
);
INSERT INTO "shapes" VALUES(1,'e0be7a76e2a5ff6b4909b5c93aea88e355be4c1305e6fd9c969b83d68eb04f91','GET /users/{id}',200,'1b8ed6b2c9636cb2c9656e406e934191def72f00874214d2bb61d5c618378df1','json');
INSERT INTO "shapes" VALUES(2,'f6b5b67ab12a4a72895e32e60e029c87f37a1fb81e0e189385c4498ec03dd4cd','GET /users/{id}',200,'3bb2ef3467a28a96214016d90f5521805c4819187906b73ed3d7232e473a6654','json');
CREATE TABLE shards (
	run_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	total INTEGER NOT NULL, 
	"key" TEXT NOT NULL, 
	PRIMARY KEY (run_id, number), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
CREATE TABLE sightings (
	id INTEGER NOT NULL, 
	baseline_id INTEGER NOT NULL, 
	line TEXT NOT NULL, 
	sighting JSON NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(baseline_id) REFERENCES baselines (id)
);
CREATE TABLE threads (
	conversation TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	PRIMARY KEY (conversation), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX responses_by_shape ON responses (shape_id, gist, id);
CREATE INDEX fields_by_name ON shape_fields (name);
CREATE INDEX fields_by_shape ON shape_fields (shape_id);
CREATE INDEX samples_by_baseline ON baseline_samples (baseline_id);
CREATE INDEX samples_by_response ON baseline_samples (response_id);
CREATE INDEX results_by_request ON results (request_id, line, id);
CREATE INDEX results_by_response ON results (response_id);
CREATE INDEX results_by_run ON results (run_id);
CREATE INDEX results_by_shape ON results (shape_id, request_id, line, id);
CREATE INDEX sightings_by_baseline ON sightings (baseline_id);
CREATE INDEX findings_by_result ON findings (result_id);
CREATE INDEX claims_by_time ON claims (claimed_at);
CREATE INDEX shards_by_key ON shards ("key");
CREATE INDEX responses_by_run ON responses (run_id);
CREATE INDEX responses_by_body ON responses (body_hash);
CREATE INDEX findings_by_first_run ON findings (first_run_id);
CREATE INDEX findings_by_last_good_run ON findings (last_good_run_id);
COMMIT;
