-- A store as format 0006 wrote it. Every later version must open it, so it is never edited.
BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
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
INSERT INTO "baseline_samples" VALUES(4,2,0,4);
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
	details JSON, 
	PRIMARY KEY (id), 
	CONSTRAINT one_version UNIQUE (request_id, version), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	FOREIGN KEY(replaces_id) REFERENCES baselines (id), 
	FOREIGN KEY(source_response_id) REFERENCES responses (id)
);
INSERT INTO "baselines" VALUES(1,1,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/item", "redaction": "2"}','3 samples','tester',NULL,'2026-12-31 06:32:59.756072',NULL,NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(2,1,'',2,'accept',1,4,'[{"paths": {"$": {"types": ["object"], "fields": ["price", "hits"], "seen_empty": true, "is_mixed": true}, "$.price": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hits": {"types": ["number"], "formats": ["number"], "scales": [0], "varies": ["|number"], "varies_in": [""], "holds": false, "is_mixed": true}}, "times": [26.3, 12.3, 12.7], "earlier_samples": 2}]','{"method": "GET", "path": "/item", "redaction": "2"}','$.price value: 100 -> 120','tester','new price','2026-12-31 06:33:08.748769',NULL,NULL,NULL,'{"changes": [{"path": "$.price", "kind": "value", "message": "100 -> 120"}]}');
CREATE TABLE bodies (
	hash TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (hash)
);
INSERT INTO "bodies" VALUES('9adf90825f4e42c5fc394998c9edbce28dbd19c23ed212d3056f09350588344a','{"price": 100, "hits": 1}');
INSERT INTO "bodies" VALUES('091d861518d6eaa108fe56643a426e2064cb4e66928376ed062b4d1a5094d5fb','{"price": 100, "hits": 2}');
INSERT INTO "bodies" VALUES('f452d75b1a12078ab753e844f38fde8d8c46f09d82aae21dec63e832e75d43a7','{"price": 100, "hits": 3}');
INSERT INTO "bodies" VALUES('4928c4a37a75c87e6a7bddd9c577e041114c1fd693ef40c8b4bbf47c023c881a','{"price": 120, "hits": 4}');
INSERT INTO "bodies" VALUES('950fc6997b54ad715e65c5c990d67982f53f3ef4cac58d1914d18def6a0e2eee','{"price": 120, "score": 1, "hits": 6}');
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
	last_good_run_id INTEGER, 
	known TEXT, 
	memories JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(result_id) REFERENCES results (id), 
	FOREIGN KEY(first_run_id) REFERENCES runs (id), 
	FOREIGN KEY(last_good_run_id) REFERENCES runs (id)
);
INSERT INTO "findings" VALUES(1,2,'value','$.price','100','120','100 -> 120',1,NULL,2,1,NULL,NULL);
INSERT INTO "findings" VALUES(2,3,'added','$.score',NULL,'1','now 1 (integer)',1,NULL,3,NULL,NULL,NULL);
CREATE TABLE identity (
	store_id TEXT NOT NULL, 
	PRIMARY KEY (store_id)
);
INSERT INTO "identity" VALUES('810a83b4147749c5ad77ff3c20294392');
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
INSERT INTO "requests" VALUES(1,'shop','default','item');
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
	definition JSON NOT NULL, 
	echoes JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	FOREIGN KEY(run_id) REFERENCES runs (id), 
	FOREIGN KEY(shape_id) REFERENCES shapes (id), 
	FOREIGN KEY(body_hash) REFERENCES bodies (hash)
);
INSERT INTO "responses" VALUES(1,1,1,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:45507/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Thu, 31 Dec 2026 06:32:59 GMT", "content-type": "application/json", "content-length": "25"}','9adf90825f4e42c5fc394998c9edbce28dbd19c23ed212d3056f09350588344a',0,26.3,'2026-12-31 06:32:59.687521','{"method": "GET", "path": "/item", "redaction": "2", "marks": "fine"}','{}');
INSERT INTO "responses" VALUES(2,1,1,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:45507/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Thu, 31 Dec 2026 06:32:59 GMT", "content-type": "application/json", "content-length": "25"}','091d861518d6eaa108fe56643a426e2064cb4e66928376ed062b4d1a5094d5fb',0,12.3,'2026-12-31 06:32:59.712708','{"method": "GET", "path": "/item", "redaction": "2", "marks": "fine"}','{}');
INSERT INTO "responses" VALUES(3,1,1,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:45507/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Thu, 31 Dec 2026 06:32:59 GMT", "content-type": "application/json", "content-length": "25"}','f452d75b1a12078ab753e844f38fde8d8c46f09d82aae21dec63e832e75d43a7',0,12.7,'2026-12-31 06:32:59.740503','{"method": "GET", "path": "/item", "redaction": "2", "marks": "fine"}','{}');
INSERT INTO "responses" VALUES(4,1,2,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:45507/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Thu, 31 Dec 2026 06:33:08 GMT", "content-type": "application/json", "content-length": "25"}','4928c4a37a75c87e6a7bddd9c577e041114c1fd693ef40c8b4bbf47c023c881a',0,29.2,'2026-12-31 06:33:08.194349','{"method": "GET", "path": "/item", "redaction": "2", "marks": "fine"}','{}');
INSERT INTO "responses" VALUES(5,1,3,2,'262cae5368a928bb','GET','http://127.0.0.1:45507/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Thu, 31 Dec 2026 06:33:08 GMT", "content-type": "application/json", "content-length": "37"}','950fc6997b54ad715e65c5c990d67982f53f3ef4cac58d1914d18def6a0e2eee',0,16.0,'2026-12-31 06:33:08.915416','{"method": "GET", "path": "/item", "redaction": "2", "marks": "fine"}','{}');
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
	notes JSON NOT NULL, 
	compared_id INTEGER, 
	details JSON, 
	PRIMARY KEY (id), 
	FOREIGN KEY(run_id) REFERENCES runs (id), 
	FOREIGN KEY(request_id) REFERENCES requests (id), 
	FOREIGN KEY(response_id) REFERENCES responses (id), 
	FOREIGN KEY(shape_id) REFERENCES shapes (id), 
	FOREIGN KEY(baseline_id) REFERENCES baselines (id)
);
INSERT INTO "results" VALUES(1,1,1,'','new',1,1,3,1,1,NULL,'[["$.hits", "varied while recording"]]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:4", "definition_changed": false, "refusal": null, "levels": {}, "is_uncovered": false, "request_body": null, "blocked_by": null, "causes": [], "deprecated": [], "root_fields": null, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(2,2,1,'','regressed',0,0,4,1,1,NULL,'[["$.hits", "varied while recording"]]','[]',3,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:4", "definition_changed": false, "refusal": null, "levels": {}, "is_uncovered": false, "request_body": null, "blocked_by": null, "causes": [{"digest": "e22e83d781a0abe85585", "move": null}], "deprecated": [], "root_fields": null, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(3,3,1,'','pass',1,0,5,2,2,NULL,'[["$.hits", "varied while recording"]]','[]',4,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:4", "definition_changed": false, "refusal": null, "levels": {}, "is_uncovered": false, "request_body": null, "blocked_by": null, "causes": [{"digest": "0ad4c4c6c73ca34c352c", "move": null}], "deprecated": [], "root_fields": null, "method": "", "url": "", "elapsed_ms": null}');
CREATE TABLE runs (
	id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	suite TEXT NOT NULL, 
	environment TEXT NOT NULL, 
	branch TEXT NOT NULL, 
	started_at DATETIME NOT NULL, 
	commit_id TEXT, 
	ci_url TEXT, 
	suite_file TEXT, 
	base_url TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "runs" VALUES(1,'record','shop','default','main','2026-12-31 06:32:59.644486',NULL,NULL,'shop.yaml','http://127.0.0.1:45507');
INSERT INTO "runs" VALUES(2,'check','shop','default','main','2026-12-31 06:33:08.163566',NULL,NULL,'shop.yaml','http://127.0.0.1:45507');
INSERT INTO "runs" VALUES(3,'check','shop','default','main','2026-12-31 06:33:08.894943',NULL,NULL,'shop.yaml','http://127.0.0.1:45507');
CREATE TABLE shape_fields (
	shape_id INTEGER NOT NULL, 
	path TEXT NOT NULL, 
	name TEXT NOT NULL, 
	type TEXT NOT NULL, 
	FOREIGN KEY(shape_id) REFERENCES shapes (id)
);
INSERT INTO "shape_fields" VALUES(1,'$','','object');
INSERT INTO "shape_fields" VALUES(1,'$.hits','hits','number');
INSERT INTO "shape_fields" VALUES(1,'$.price','price','number');
INSERT INTO "shape_fields" VALUES(2,'$','','object');
INSERT INTO "shape_fields" VALUES(2,'$.hits','hits','number');
INSERT INTO "shape_fields" VALUES(2,'$.price','price','number');
INSERT INTO "shape_fields" VALUES(2,'$.score','score','number');
CREATE TABLE shapes (
	id INTEGER NOT NULL, 
	hash TEXT NOT NULL, 
	endpoint TEXT NOT NULL, 
	status INTEGER NOT NULL, 
	body_hash TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	PRIMARY KEY (id), 
	CONSTRAINT one_shape UNIQUE (hash), 
	FOREIGN KEY(body_hash) REFERENCES bodies (hash)
);
INSERT INTO "shapes" VALUES(1,'510c34a7db10245d99c620cc9141a7870d4c4f9e1889dd0ec216c0293bc44bed','GET /item',200,'9adf90825f4e42c5fc394998c9edbce28dbd19c23ed212d3056f09350588344a','json');
INSERT INTO "shapes" VALUES(2,'011b5500aac48512db237c46bef58b6d7b2bc99779dea1b5207a01ddb6ce965f','GET /item',200,'950fc6997b54ad715e65c5c990d67982f53f3ef4cac58d1914d18def6a0e2eee','json');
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
INSERT INTO "sightings" VALUES(1,2,'','{"variant": 0, "parent": "$", "name": "score", "examples": ["1"], "members": null, "since": "2026-12-31", "is_exported": false, "runs": 1}');
CREATE TABLE threads (
	conversation TEXT NOT NULL, 
	run_id INTEGER NOT NULL, 
	PRIMARY KEY (conversation), 
	FOREIGN KEY(run_id) REFERENCES runs (id)
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX requests_by_name ON requests (name);
CREATE INDEX claims_by_time ON claims (claimed_at);
CREATE INDEX shards_by_key ON shards ("key");
CREATE INDEX shapes_by_body ON shapes (body_hash);
CREATE INDEX fields_by_name ON shape_fields (name);
CREATE INDEX fields_by_shape ON shape_fields (shape_id);
CREATE INDEX responses_by_shape ON responses (shape_id, gist, id);
CREATE INDEX responses_by_body ON responses (body_hash);
CREATE INDEX responses_by_run ON responses (run_id);
CREATE INDEX baselines_by_source ON baselines (source_response_id);
CREATE INDEX samples_by_baseline ON baseline_samples (baseline_id);
CREATE INDEX samples_by_response ON baseline_samples (response_id);
CREATE INDEX sightings_by_baseline ON sightings (baseline_id);
CREATE INDEX results_by_request ON results (request_id, line, id);
CREATE INDEX results_by_response ON results (response_id);
CREATE INDEX results_by_run ON results (run_id);
CREATE INDEX results_by_shape ON results (shape_id, request_id, line, id);
CREATE INDEX findings_by_first_run ON findings (first_run_id);
CREATE INDEX findings_by_last_good_run ON findings (last_good_run_id);
CREATE INDEX findings_by_result ON findings (result_id);
COMMIT;
