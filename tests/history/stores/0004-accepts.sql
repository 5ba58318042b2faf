-- A store as format 0004 wrote it. Every later version must open it, so it is never edited.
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
INSERT INTO "baseline_samples" VALUES(4,2,0,4);
INSERT INTO "baseline_samples" VALUES(5,2,0,5);
INSERT INTO "baseline_samples" VALUES(6,2,0,6);
INSERT INTO "baseline_samples" VALUES(7,3,0,7);
INSERT INTO "baseline_samples" VALUES(8,3,0,8);
INSERT INTO "baseline_samples" VALUES(9,3,0,9);
INSERT INTO "baseline_samples" VALUES(10,4,0,10);
INSERT INTO "baseline_samples" VALUES(11,4,0,11);
INSERT INTO "baseline_samples" VALUES(12,4,0,12);
INSERT INTO "baseline_samples" VALUES(13,5,0,13);
INSERT INTO "baseline_samples" VALUES(14,5,0,14);
INSERT INTO "baseline_samples" VALUES(15,5,0,15);
INSERT INTO "baseline_samples" VALUES(16,6,0,16);
INSERT INTO "baseline_samples" VALUES(17,6,0,17);
INSERT INTO "baseline_samples" VALUES(18,6,0,18);
INSERT INTO "baseline_samples" VALUES(19,7,0,19);
INSERT INTO "baseline_samples" VALUES(20,8,0,20);
INSERT INTO "baseline_samples" VALUES(21,9,0,21);
INSERT INTO "baseline_samples" VALUES(22,10,0,22);
INSERT INTO "baseline_samples" VALUES(23,11,0,13);
INSERT INTO "baseline_samples" VALUES(24,11,0,14);
INSERT INTO "baseline_samples" VALUES(25,11,0,15);
INSERT INTO "baseline_samples" VALUES(26,11,1,25);
INSERT INTO "baseline_samples" VALUES(27,12,0,29);
INSERT INTO "baseline_samples" VALUES(28,13,0,30);
INSERT INTO "baseline_samples" VALUES(29,14,0,31);
INSERT INTO "baseline_samples" VALUES(30,15,0,31);
INSERT INTO "baseline_samples" VALUES(31,16,0,38);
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
INSERT INTO "baselines" VALUES(1,1,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/item"}','3 samples','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(2,2,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/whole"}','3 samples','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(3,3,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/part"}','3 samples','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(4,4,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/merged"}','3 samples','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(5,5,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/person"}','3 samples','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(6,6,'',1,'record',NULL,NULL,'[{}]','{"method": "GET", "path": "/strict"}','3 samples','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(7,7,'',1,'record',NULL,NULL,'[{}]','{}','a snapshot','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(8,8,'',1,'record',NULL,NULL,'[{}]','{}','a snapshot','tester',NULL,'2026-12-30 02:18:07.536014',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(9,1,'',2,'accept',1,21,'[{"paths": {"$": {"types": ["object"], "fields": ["hits", "price"], "seen_empty": true}, "$.price": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hits": {"types": ["number"], "formats": ["number"], "scales": [0], "varies": ["|number"], "varies_in": [""]}}}]','{"method": "GET", "path": "/item"}','$.price value: 100 -> 120; $.score added: now 1 (integer)','tester','new price','2026-12-30 02:18:17.099252',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(10,2,'',2,'accept',2,22,'[{"paths": {"$": {"types": ["object"], "fields": ["charlie", "delta", "bravo", "hotel", "foxtrot", "echo", "alpha", "golf"], "seen_empty": true}, "$.alpha": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.bravo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.charlie": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.delta": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.echo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.foxtrot": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.golf": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hotel": {"types": ["number"], "formats": ["number"], "scales": [0]}}}]','{"method": "GET", "path": "/whole"}','$.alpha value: 10 -> 20; $.bravo value: 10 -> 20; $.charlie value: 10 -> 20; $.delta value: 10 -> 20; $.echo value: 10 -> 20; and 3 more','tester',NULL,'2026-12-30 02:18:18.890201',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(11,5,'',2,'accept',5,25,'[{}, {"paths": {"$": {"types": ["object"], "fields": ["street", "pay grade", "tags"], "seen_empty": true}, "$.street": {"types": ["string"], "formats": ["text"]}, "$[''pay grade'']": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.tags": {"types": ["array"]}, "$.tags[*]": {"types": ["string"], "formats": ["text"]}}}]','{"method": "GET", "path": "/person"}','as a variant: $.street value: ...Cut Short, number 12" -> ...Cut Short, number 12b"; $[''pay grade''] value: 1 -> 2; $.tags members: lost 1: "b"; gained 1: "c"','tester',NULL,'2026-12-30 02:18:20.621045',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(12,3,'',2,'accept',3,23,'[{"paths": {"$": {"types": ["object"], "fields": ["alpha", "golf", "delta", "charlie", "echo", "bravo", "foxtrot", "hotel"], "seen_empty": true}, "$.alpha": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.bravo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.charlie": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.delta": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.echo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.foxtrot": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.golf": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hotel": {"types": ["number"], "formats": ["number"], "scales": [0]}}}]','{"method": "GET", "path": "/part"}','$.alpha value: 10 -> 20; $.bravo value: 10 -> 20; $.charlie value: 10 -> 20; $.delta value: 10 -> 20; $.echo value: 10 -> 20; and 1 more','tester',NULL,'2026-12-30 02:18:22.572619',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(13,4,'next',2,'accept',4,30,'[{"paths": {"$": {"types": ["object"], "fields": ["bravo", "hotel", "alpha", "delta", "echo", "foxtrot", "charlie", "golf"], "seen_empty": true}, "$.alpha": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.bravo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.charlie": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.delta": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.echo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.foxtrot": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.golf": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hotel": {"types": ["number"], "formats": ["number"], "scales": [0]}}}]','{"method": "GET", "path": "/merged"}','$.hotel value: 10 -> 20','tester','planned; value: doubled','2026-12-30 02:18:28.096168','promoted','tester','2026-12-30 02:18:36.571752');
INSERT INTO "baselines" VALUES(14,4,'next',3,'accept',13,31,'[{"paths": {"$": {"types": ["object"], "fields": ["golf", "hotel", "alpha", "foxtrot", "charlie", "bravo", "echo", "delta"], "seen_empty": true}, "$.alpha": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.bravo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.charlie": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.delta": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.echo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.foxtrot": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.golf": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hotel": {"types": ["number"], "formats": ["number"], "scales": [0]}}}]','{"method": "GET", "path": "/merged"}','$.alpha value: 10 -> 20; $.bravo value: 10 -> 20; $.charlie value: 10 -> 20; $.delta value: 10 -> 20; $.echo value: 10 -> 20; and 1 more','tester','planned; value: doubled','2026-12-30 02:18:34.398641','promoted','tester','2026-12-30 02:18:36.571752');
INSERT INTO "baselines" VALUES(15,4,'',4,'promote',4,31,'[{"paths": {"$": {"types": ["object"], "fields": ["foxtrot", "charlie", "bravo", "echo", "golf", "delta", "alpha", "hotel"], "seen_empty": true}, "$.alpha": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.bravo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.charlie": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.delta": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.echo": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.foxtrot": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.golf": {"types": ["number"], "formats": ["number"], "scales": [0]}, "$.hotel": {"types": ["number"], "formats": ["number"], "scales": [0]}}}]','{"method": "GET", "path": "/merged"}','from next: $.alpha value: 10 -> 20; $.bravo value: 10 -> 20; $.charlie value: 10 -> 20; $.delta value: 10 -> 20; $.echo value: 10 -> 20; and 1 more (planned; value: doubled)','tester',NULL,'2026-12-30 02:18:36.571752',NULL,NULL,NULL);
INSERT INTO "baselines" VALUES(16,6,'',2,'import',6,NULL,'[{}]','{"method": "GET", "path": "/strict"}','files/shop/default/strict.json','tester',NULL,'2026-12-30 02:18:46.218367',NULL,NULL,NULL);
CREATE TABLE bodies (
	hash TEXT NOT NULL, 
	text TEXT NOT NULL, 
	PRIMARY KEY (hash)
);
INSERT INTO "bodies" VALUES('9adf90825f4e42c5fc394998c9edbce28dbd19c23ed212d3056f09350588344a','{"price": 100, "hits": 1}');
INSERT INTO "bodies" VALUES('c8c2ee692940d741a7344508ba5bcd2c87d899315515e9438728be1700130cc6','{"price": 100, "hits": 7}');
INSERT INTO "bodies" VALUES('1004a7fc25d6ad67b19f13225f7cffaea19c8883004f377b3c950b11418773b4','{"price": 100, "hits": 14}');
INSERT INTO "bodies" VALUES('709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8','{"alpha": 10, "bravo": 10, "charlie": 10, "delta": 10, "echo": 10, "foxtrot": 10, "golf": 10, "hotel": 10}');
INSERT INTO "bodies" VALUES('965ac0b07af83ad0a85a09d9197ce0fd31215dd43fec3341b0f3a36e41bdcd11','{"street": "Ash House; Avenue of the Many Very Long Names that a Report Will Cut Short, number 12", "pay grade": 1, "tags": ["a", "b"]}');
INSERT INTO "bodies" VALUES('44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a','{}');
INSERT INTO "bodies" VALUES('5c7e447238ef354046efe1460274a6e4d8b111ef342aee87a61d42cf82ed6a73','{"format":1,"index":{"size":null,"dimensions":null,"metric":null},"threshold":null,"embedder":null,"canaries":[],"queries":[{"key":"#723a9e8617e1","name":"\"tea\"","k":10,"rankings":[{"hits":[["tea",null]],"beyond":[]}]}],"excerpts":[]}');
INSERT INTO "bodies" VALUES('bad1600924106f33c536fa9897d368d837ff5aad0ea6d678090bcee0ddb7ee7a','{"format":1,"index":{"size":null,"dimensions":null,"metric":null},"threshold":null,"embedder":null,"canaries":[],"queries":[{"key":"#38f52f7a197b","name":"\"drink\"","k":2,"rankings":[{"hits":[["doc:1",null],["2",null]],"beyond":[]}]},{"key":"#81520f22e6df","name":"\"cup\"","k":2,"rankings":[{"hits":[["doc:1",null],["2",null]],"beyond":[]}]}],"excerpts":[]}');
INSERT INTO "bodies" VALUES('7c4f58ff5c7dec4cb2ce569b9f0f17a0dac1876f0c800c9be47074ea20cc8b49','{"price": 120, "hits": 37, "score": 1}');
INSERT INTO "bodies" VALUES('0a869d6f48770244827f81ec20aa5f7f4598b210c3ede7f21f9ef4e702ff735b','{"alpha": 20, "bravo": 20, "charlie": 20, "delta": 20, "echo": 20, "foxtrot": 20, "golf": 20, "hotel": 20}');
INSERT INTO "bodies" VALUES('ece328a769f73fa3d06acb9da724daf548e27f4802daa5ed4a22858bf13f625f','{"street": "Ash House; Avenue of the Many Very Long Names that a Report Will Cut Short, number 12b", "pay grade": 2, "tags": ["a", "c"]}');
INSERT INTO "bodies" VALUES('47a0c627a78dabc383158d979447ec260d4627ea3b7c181956a3c5a064061c79','{"alpha":20,"bravo":20,"charlie":20,"delta":20,"echo":20,"foxtrot":10,"golf":10,"hotel":20}');
INSERT INTO "bodies" VALUES('1ff016ae7fba0c27b80784160a7110de2fbce2f99381b17a1d51d391d3be2809','{"alpha": 10, "bravo": 10, "charlie": 10, "delta": 10, "echo": 10, "foxtrot": 10, "golf": 10, "hotel": 20}');
INSERT INTO "bodies" VALUES('c350f03a51f5037d470a133bcd9a63afc4ed9765a306e3baa2346bc387781647','{"alpha": 20, "bravo": 20, "charlie": 20, "delta": 20, "echo": 20, "foxtrot": 20, "golf": 10, "hotel": 20}');
INSERT INTO "bodies" VALUES('aa34b57ddb4ed4ef1b794a385f2c87f9221a89c0e09bd748e3236c158978f702','{"price": 120, "hits": 58, "score": 1}');
INSERT INTO "bodies" VALUES('6526b1eaafbeda989d95bf188359d0e00369aa5e1053724be4bfa76cd78295fb','{"alpha": 20, "bravo": 20, "charlie": 20, "delta": 20, "echo": 20, "foxtrot": 10, "golf": 10, "hotel": 20}');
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
INSERT INTO "findings" VALUES(1,9,'value','$.price','100','120','100 -> 120',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(2,9,'added','$.score',NULL,'1','now 1 (integer)',1,NULL,2,NULL,NULL);
INSERT INTO "findings" VALUES(3,10,'value','$.alpha','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(4,10,'value','$.bravo','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(5,10,'value','$.charlie','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(6,10,'value','$.delta','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(7,10,'value','$.echo','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(8,10,'value','$.foxtrot','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(9,10,'value','$.golf','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(10,10,'value','$.hotel','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(11,11,'value','$.alpha','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(12,11,'value','$.bravo','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(13,11,'value','$.charlie','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(14,11,'value','$.delta','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(15,11,'value','$.echo','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(16,11,'value','$.foxtrot','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(17,11,'value','$.golf','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(18,11,'value','$.hotel','10','20','10 -> 20',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(19,13,'value','$.street','"Ash House; Avenue of the Many Very Long Names that a Report Will Cut Short, number 12"','"Ash House; Avenue of the Many Very Long Names that a Report Will Cut Short, number 12b"','...Cut Short, number 12" -> ...Cut Short, number 12b"',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(20,13,'value','$[''pay grade'']','1','2','1 -> 2',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(21,13,'members','$.tags','["a","b"]','["a","c"]','lost 1: "b"; gained 1: "c"',1,NULL,2,1,NULL);
INSERT INTO "findings" VALUES(22,17,'value','$.hotel','10','20','10 -> 20',1,NULL,3,2,NULL);
INSERT INTO "findings" VALUES(23,18,'value','$.alpha','10','20','10 -> 20',1,NULL,4,2,NULL);
INSERT INTO "findings" VALUES(24,18,'value','$.bravo','10','20','10 -> 20',1,NULL,4,2,NULL);
INSERT INTO "findings" VALUES(25,18,'value','$.charlie','10','20','10 -> 20',1,NULL,4,2,NULL);
INSERT INTO "findings" VALUES(26,18,'value','$.delta','10','20','10 -> 20',1,NULL,4,2,NULL);
INSERT INTO "findings" VALUES(27,18,'value','$.echo','10','20','10 -> 20',1,NULL,4,2,NULL);
INSERT INTO "findings" VALUES(28,18,'value','$.foxtrot','10','20','10 -> 20',1,NULL,4,2,NULL);
INSERT INTO "findings" VALUES(29,24,'status',NULL,'200','201','expected 200, got 201 Created',1,NULL,5,2,NULL);
INSERT INTO "findings" VALUES(30,25,'recall_drop',NULL,'{"query": "\"tea\"", "memory": "tea", "rank": 1}','{"query": "\"tea\"", "memory": "tea", "rank": null}','tea: rank 1 -> not returned, for "tea"',1,NULL,5,2,NULL);
INSERT INTO "findings" VALUES(31,26,'recall_drop',NULL,'{"query": "\"drink\"", "memory": "doc:1", "rank": 1}','{"query": "\"drink\"", "memory": "doc:1", "rank": 4}','doc:1: rank 1 -> 4 (k is 2), displaced by 9 and 1 more, for "drink"',1,NULL,5,2,NULL);
INSERT INTO "findings" VALUES(32,26,'expectation',NULL,'{"query": "\"drink\"", "top": "doc:1"}','["9", "2"]','doc:1: rank 1 -> 4 (k is 2), displaced by 9 and 1 more, for "drink". It must be first',1,NULL,5,2,NULL);
INSERT INTO "findings" VALUES(33,26,'expectation',NULL,'{"query": "\"drink\"", "never": "9"}','["9", "2"]','9 must not appear, and is at rank 1, for "drink"',1,NULL,5,2,NULL);
INSERT INTO "findings" VALUES(34,26,'diagnosis',NULL,'{"cause": "cut by top-k"}',NULL,'cut by top-k: doc:1, for "drink": it ranks 4, and k is 2',1,NULL,5,NULL,NULL);
INSERT INTO "findings" VALUES(35,27,'status',NULL,'200','201','expected 200, got 201 Created',1,NULL,5,2,NULL);
CREATE TABLE identity (
	store_id TEXT NOT NULL, 
	PRIMARY KEY (store_id)
);
INSERT INTO "identity" VALUES('42a3f6f6fad0483bab89deb03a264476');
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
INSERT INTO "requests" VALUES(2,'shop','default','whole');
INSERT INTO "requests" VALUES(3,'shop','default','part');
INSERT INTO "requests" VALUES(4,'shop','default','merged');
INSERT INTO "requests" VALUES(5,'shop','default','person');
INSERT INTO "requests" VALUES(6,'shop','default','strict');
INSERT INTO "requests" VALUES(7,'shop','default','notes');
INSERT INTO "requests" VALUES(8,'shop','default','menu');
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
INSERT INTO "responses" VALUES(1,1,1,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:41073/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "25"}','9adf90825f4e42c5fc394998c9edbce28dbd19c23ed212d3056f09350588344a',0,12.0,'2026-12-30 02:18:06.734910','{"method": "GET", "path": "/item"}','{}');
INSERT INTO "responses" VALUES(2,1,1,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:41073/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "25"}','c8c2ee692940d741a7344508ba5bcd2c87d899315515e9438728be1700130cc6',0,30.4,'2026-12-30 02:18:06.784003','{"method": "GET", "path": "/item"}','{}');
INSERT INTO "responses" VALUES(3,1,1,1,'e07e1c05b4b6e126','GET','http://127.0.0.1:41073/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "26"}','1004a7fc25d6ad67b19f13225f7cffaea19c8883004f377b3c950b11418773b4',0,19.3,'2026-12-30 02:18:06.823505','{"method": "GET", "path": "/item"}','{}');
INSERT INTO "responses" VALUES(4,2,1,2,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/whole',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,9.9,'2026-12-30 02:18:06.735493','{"method": "GET", "path": "/whole"}','{}');
INSERT INTO "responses" VALUES(5,2,1,2,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/whole',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,14.0,'2026-12-30 02:18:06.785138','{"method": "GET", "path": "/whole"}','{}');
INSERT INTO "responses" VALUES(6,2,1,2,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/whole',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,15.9,'2026-12-30 02:18:06.824050','{"method": "GET", "path": "/whole"}','{}');
INSERT INTO "responses" VALUES(7,3,1,3,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/part',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,13.5,'2026-12-30 02:18:06.740641','{"method": "GET", "path": "/part"}','{}');
INSERT INTO "responses" VALUES(8,3,1,3,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/part',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,18.9,'2026-12-30 02:18:06.790804','{"method": "GET", "path": "/part"}','{}');
INSERT INTO "responses" VALUES(9,3,1,3,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/part',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,16.5,'2026-12-30 02:18:06.825248','{"method": "GET", "path": "/part"}','{}');
INSERT INTO "responses" VALUES(10,4,1,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,16.3,'2026-12-30 02:18:06.744034','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(11,4,1,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,11.8,'2026-12-30 02:18:06.784374','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(12,4,1,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,16.3,'2026-12-30 02:18:06.825479','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(13,5,1,5,'658cf7a58c9e655c','GET','http://127.0.0.1:41073/person',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "135"}','965ac0b07af83ad0a85a09d9197ce0fd31215dd43fec3341b0f3a36e41bdcd11',0,16.2,'2026-12-30 02:18:06.744463','{"method": "GET", "path": "/person"}','{}');
INSERT INTO "responses" VALUES(14,5,1,5,'658cf7a58c9e655c','GET','http://127.0.0.1:41073/person',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "135"}','965ac0b07af83ad0a85a09d9197ce0fd31215dd43fec3341b0f3a36e41bdcd11',0,5.9,'2026-12-30 02:18:06.783298','{"method": "GET", "path": "/person"}','{}');
INSERT INTO "responses" VALUES(15,5,1,5,'658cf7a58c9e655c','GET','http://127.0.0.1:41073/person',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "135"}','965ac0b07af83ad0a85a09d9197ce0fd31215dd43fec3341b0f3a36e41bdcd11',0,15.4,'2026-12-30 02:18:06.824972','{"method": "GET", "path": "/person"}','{}');
INSERT INTO "responses" VALUES(16,6,1,6,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "2"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,16.0,'2026-12-30 02:18:06.744810','{"method": "GET", "path": "/strict"}','{}');
INSERT INTO "responses" VALUES(17,6,1,6,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "2"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,8.3,'2026-12-30 02:18:06.784717','{"method": "GET", "path": "/strict"}','{}');
INSERT INTO "responses" VALUES(18,6,1,6,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "content-type": "application/json", "content-length": "2"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,15.7,'2026-12-30 02:18:06.825735','{"method": "GET", "path": "/strict"}','{}');
INSERT INTO "responses" VALUES(19,7,1,NULL,'5c7e447238ef3540','SNAPSHOT','',200,'{"content-type": "application/json"}','5c7e447238ef354046efe1460274a6e4d8b111ef342aee87a61d42cf82ed6a73',0,0.0,'2026-12-30 02:18:07.416546','{}','{}');
INSERT INTO "responses" VALUES(20,8,1,NULL,'bad1600924106f33','SNAPSHOT','',200,'{"content-type": "application/json"}','bad1600924106f33c536fa9897d368d837ff5aad0ea6d678090bcee0ddb7ee7a',0,0.0,'2026-12-30 02:18:07.484042','{}','{}');
INSERT INTO "responses" VALUES(21,1,2,7,'63314f851d2a8f88','GET','http://127.0.0.1:41073/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "38"}','7c4f58ff5c7dec4cb2ce569b9f0f17a0dac1876f0c800c9be47074ea20cc8b49',0,6.4,'2026-12-30 02:18:12.088912','{"method": "GET", "path": "/item"}','{}');
INSERT INTO "responses" VALUES(22,2,2,2,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/whole',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "106"}','0a869d6f48770244827f81ec20aa5f7f4598b210c3ede7f21f9ef4e702ff735b',0,3.0,'2026-12-30 02:18:12.089473','{"method": "GET", "path": "/whole"}','{}');
INSERT INTO "responses" VALUES(23,3,2,3,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/part',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "106"}','0a869d6f48770244827f81ec20aa5f7f4598b210c3ede7f21f9ef4e702ff735b',0,2.8,'2026-12-30 02:18:12.089899','{"method": "GET", "path": "/part"}','{}');
INSERT INTO "responses" VALUES(24,4,2,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "106"}','709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8',0,31.3,'2026-12-30 02:18:12.067564','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(25,5,2,5,'98b98396e5e7ad5a','GET','http://127.0.0.1:41073/person',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "136"}','ece328a769f73fa3d06acb9da724daf548e27f4802daa5ed4a22858bf13f625f',0,2.6,'2026-12-30 02:18:12.090196','{"method": "GET", "path": "/person"}','{}');
INSERT INTO "responses" VALUES(26,6,2,6,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "2"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,19.0,'2026-12-30 02:18:12.056800','{"method": "GET", "path": "/strict"}','{}');
INSERT INTO "responses" VALUES(27,7,2,NULL,'5c7e447238ef3540','SNAPSHOT','',200,'{"content-type": "application/json"}','5c7e447238ef354046efe1460274a6e4d8b111ef342aee87a61d42cf82ed6a73',0,0.0,'2026-12-30 02:18:12.537264','{}','{}');
INSERT INTO "responses" VALUES(28,8,2,NULL,'bad1600924106f33','SNAPSHOT','',200,'{"content-type": "application/json"}','bad1600924106f33c536fa9897d368d837ff5aad0ea6d678090bcee0ddb7ee7a',0,0.0,'2026-12-30 02:18:12.598034','{}','{}');
INSERT INTO "responses" VALUES(29,3,NULL,NULL,'47a0c627a78dabc3','GET','http://127.0.0.1:41073/part',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:12 GMT", "content-type": "application/json", "content-length": "106"}','47a0c627a78dabc383158d979447ec260d4627ea3b7c181956a3c5a064061c79',0,2.8,'2026-12-30 02:18:12.089899','{"method": "GET", "path": "/part"}','{}');
INSERT INTO "responses" VALUES(30,4,3,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:25 GMT", "content-type": "application/json", "content-length": "106"}','1ff016ae7fba0c27b80784160a7110de2fbce2f99381b17a1d51d391d3be2809',0,8.0,'2026-12-30 02:18:25.203084','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(31,4,4,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:31 GMT", "content-type": "application/json", "content-length": "106"}','c350f03a51f5037d470a133bcd9a63afc4ed9765a306e3baa2346bc387781647',0,5.5,'2026-12-30 02:18:31.467545','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(32,1,5,7,'63314f851d2a8f88','GET','http://127.0.0.1:41073/item',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:39 GMT", "content-type": "application/json", "content-length": "38"}','aa34b57ddb4ed4ef1b794a385f2c87f9221a89c0e09bd748e3236c158978f702',0,20.7,'2026-12-30 02:18:39.217564','{"method": "GET", "path": "/item"}','{}');
INSERT INTO "responses" VALUES(33,2,5,2,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/whole',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:39 GMT", "content-type": "application/json", "content-length": "106"}','0a869d6f48770244827f81ec20aa5f7f4598b210c3ede7f21f9ef4e702ff735b',0,17.0,'2026-12-30 02:18:39.216640','{"method": "GET", "path": "/whole"}','{}');
INSERT INTO "responses" VALUES(34,3,5,3,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/part',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:39 GMT", "content-type": "application/json", "content-length": "106"}','6526b1eaafbeda989d95bf188359d0e00369aa5e1053724be4bfa76cd78295fb',0,17.5,'2026-12-30 02:18:39.218060','{"method": "GET", "path": "/part"}','{}');
INSERT INTO "responses" VALUES(35,4,5,4,'13b8cf7f501778e9','GET','http://127.0.0.1:41073/merged',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:39 GMT", "content-type": "application/json", "content-length": "106"}','c350f03a51f5037d470a133bcd9a63afc4ed9765a306e3baa2346bc387781647',0,17.1,'2026-12-30 02:18:39.218538','{"method": "GET", "path": "/merged"}','{}');
INSERT INTO "responses" VALUES(36,5,5,5,'98b98396e5e7ad5a','GET','http://127.0.0.1:41073/person',200,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:39 GMT", "content-type": "application/json", "content-length": "136"}','ece328a769f73fa3d06acb9da724daf548e27f4802daa5ed4a22858bf13f625f',0,14.6,'2026-12-30 02:18:39.218858','{"method": "GET", "path": "/person"}','{}');
INSERT INTO "responses" VALUES(37,6,5,8,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',201,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:39 GMT", "content-type": "application/json", "content-length": "2"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,2.3,'2026-12-30 02:18:39.229253','{"method": "GET", "path": "/strict"}','{}');
INSERT INTO "responses" VALUES(38,6,NULL,NULL,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',200,'{"content-type": "application/json", "date": "Wed, 30 Dec 2026 02:18:06 GMT", "server": "BaseHTTP/0.6 Python/3.11.7"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,16.0,'2026-12-30 02:18:06.000000','{"method": "GET", "path": "/strict"}','{}');
INSERT INTO "responses" VALUES(39,6,6,8,'44136fa355b3678a','GET','http://127.0.0.1:41073/strict',201,'{"server": "BaseHTTP/0.6 Python/3.11.7", "date": "Wed, 30 Dec 2026 02:18:46 GMT", "content-type": "application/json", "content-length": "2"}','44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a',0,1.5,'2026-12-30 02:18:46.291567','{"method": "GET", "path": "/strict"}','{}');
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
INSERT INTO "results" VALUES(1,1,1,'','new',1,1,3,1,1,NULL,'[["$.hits", "varied while recording"]]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:5", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(2,1,2,'','new',1,1,6,2,2,NULL,'[]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:6", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(3,1,3,'','new',1,1,9,3,3,NULL,'[]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:7", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(4,1,4,'','new',1,1,12,4,4,NULL,'[]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:8", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(5,1,5,'','new',1,1,15,5,5,NULL,'[]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:9", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(6,1,6,'','new',1,1,18,6,6,NULL,'[]','[]',NULL,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:10", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(7,1,7,'','new',1,1,19,NULL,7,NULL,'[]','[]',NULL,'{"category": "recall", "exhibits": [{"title": "Metrics", "columns": ["metric", "value"], "rows": [["recall@10", "1.0000"], ["mrr", "1.0000"], ["ndcg@10", "1.0000"], ["map", "1.0000"]], "kind": "table"}], "retries": 0, "variant": null, "source": "shop.yaml:12", "definition_changed": false, "method": "", "url": "", "elapsed_ms": 587.4}');
INSERT INTO "results" VALUES(8,1,8,'','new',1,1,20,NULL,8,NULL,'[]','[]',NULL,'{"category": "recall", "exhibits": [{"title": "Metrics", "columns": ["metric", "value"], "rows": [["recall@2", "1.0000"], ["mrr", "1.0000"], ["ndcg@2", "1.0000"], ["map", "1.0000"]], "kind": "table"}], "retries": 0, "variant": null, "source": "shop.yaml:15", "definition_changed": false, "method": "", "url": "", "elapsed_ms": 67.4}');
INSERT INTO "results" VALUES(9,2,1,'','regressed',0,0,21,7,1,NULL,'[["$.hits", "varied while recording"]]','[]',3,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:5", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(10,2,2,'','regressed',0,0,22,2,2,NULL,'[]','[]',6,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:6", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(11,2,3,'','regressed',0,0,23,3,3,NULL,'[]','[]',9,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:7", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(12,2,4,'','pass',1,0,24,4,4,NULL,'[]','[]',12,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:8", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(13,2,5,'','regressed',0,0,25,5,5,NULL,'[]','[]',15,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:9", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(14,2,6,'','pass',1,0,26,6,6,NULL,'[]','[]',18,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:10", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(15,2,7,'','pass',1,0,27,NULL,7,NULL,'[]','[]',NULL,'{"category": "recall", "exhibits": [{"title": "Metrics", "columns": ["metric", "baseline", "now", "change", "worse", "better", "p"], "rows": [["recall@10", "1.0000", "1.0000", "+0.0000", "0", "0", ""], ["mrr", "1.0000", "1.0000", "+0.0000", "0", "0", ""], ["ndcg@10", "1.0000", "1.0000", "+0.0000", "0", "0", ""], ["map", "1.0000", "1.0000", "+0.0000", "0", "0", ""]], "kind": "table"}], "retries": 0, "variant": null, "source": "shop.yaml:12", "definition_changed": false, "method": "", "url": "", "elapsed_ms": 441.7}');
INSERT INTO "results" VALUES(16,2,8,'','pass',1,0,28,NULL,8,NULL,'[]','[]',NULL,'{"category": "recall", "exhibits": [{"title": "Metrics", "columns": ["metric", "baseline", "now", "change", "worse", "better", "p"], "rows": [["recall@2", "1.0000", "1.0000", "+0.0000", "0", "0", ""], ["mrr", "1.0000", "1.0000", "+0.0000", "0", "0", ""], ["ndcg@2", "1.0000", "1.0000", "+0.0000", "0", "0", ""], ["map", "1.0000", "1.0000", "+0.0000", "0", "0", ""]], "kind": "table"}], "retries": 0, "variant": null, "source": "shop.yaml:15", "definition_changed": false, "method": "", "url": "", "elapsed_ms": 58.2}');
INSERT INTO "results" VALUES(17,3,4,'next','regressed',0,0,30,4,4,NULL,'[]','[]',12,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:8", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(18,4,4,'next','regressed',0,0,31,4,13,NULL,'[]','[]',30,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:8", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(19,5,1,'','pass',1,0,32,7,9,NULL,'[["$.hits", "varied while recording"]]','[]',21,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:5", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(20,5,2,'','pass',1,0,33,2,10,NULL,'[]','[]',22,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:6", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(21,5,3,'','pass',1,0,34,3,12,NULL,'[]','[]',29,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:7", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(22,5,4,'','pass',1,0,35,4,15,NULL,'[]','[]',31,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:8", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(23,5,5,'','pass',1,0,36,5,11,NULL,'[]','[]',25,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:9", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(24,5,6,'','regressed',0,0,37,8,6,NULL,'[]','[]',18,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:10", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
INSERT INTO "results" VALUES(25,5,7,'','regressed',0,0,NULL,NULL,7,NULL,'[]','["This cannot become a baseline: no query returned anything. Check the index, the filters and the threshold."]',NULL,'{"category": "recall", "exhibits": [{"title": "Metrics", "columns": ["metric", "baseline", "now", "change", "worse", "better", "p"], "rows": [["recall@10", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"], ["mrr", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"], ["ndcg@10", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"], ["map", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"]], "kind": "table"}, {"title": "Queries that lost most", "columns": ["query", "memory", "rank", "displaced by", "cause"], "rows": [["\"tea\"", "tea", "1 -> not returned", "", ""]], "kind": "table"}, {"title": "Rank movement", "k": 10, "moves": [{"query": "\"tea\"", "memory": "tea", "before": 1, "after": null}], "kind": "rank_moves"}], "retries": 0, "variant": null, "source": "shop.yaml:12", "definition_changed": false, "method": "", "url": "", "elapsed_ms": 586.5}');
INSERT INTO "results" VALUES(26,5,8,'','regressed',0,0,NULL,NULL,8,NULL,'[]','["This cannot become a baseline: no query returned a relevant memory. Check that the labels use the index''s ids."]',NULL,'{"category": "recall", "exhibits": [{"title": "Metrics", "columns": ["metric", "baseline", "now", "change", "worse", "better", "p"], "rows": [["recall@2", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"], ["mrr", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"], ["ndcg@2", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"], ["map", "1.0000", "0.0000", "-1.0000", "1", "0", "0.5000"]], "kind": "table"}, {"title": "Queries that lost most", "columns": ["query", "memory", "rank", "displaced by", "cause"], "rows": [["\"drink\"", "doc:1", "1 -> 4", "9 and 1 more", "cut by top-k"]], "kind": "table"}, {"title": "Rank movement", "k": 2, "moves": [{"query": "\"drink\"", "memory": "doc:1", "before": 1, "after": 4}], "kind": "rank_moves"}], "retries": 0, "variant": null, "source": "shop.yaml:15", "definition_changed": false, "method": "", "url": "", "elapsed_ms": 151.8}');
INSERT INTO "results" VALUES(27,6,6,'','regressed',0,0,39,8,16,NULL,'[]','[]',38,'{"category": "request", "exhibits": [], "retries": 0, "variant": null, "source": "shop.yaml:10", "definition_changed": false, "method": "", "url": "", "elapsed_ms": null}');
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
INSERT INTO "runs" VALUES(1,'record','shop','default','main','2026-12-30 02:18:06.719395',NULL,NULL,'shop.yaml','http://127.0.0.1:41073');
INSERT INTO "runs" VALUES(2,'check','shop','default','main','2026-12-30 02:18:12.017216',NULL,NULL,'shop.yaml','http://127.0.0.1:41073');
INSERT INTO "runs" VALUES(3,'check','shop','default','next','2026-12-30 02:18:25.152031',NULL,NULL,'shop.yaml','http://127.0.0.1:41073');
INSERT INTO "runs" VALUES(4,'check','shop','default','next','2026-12-30 02:18:31.424441',NULL,NULL,'shop.yaml','http://127.0.0.1:41073');
INSERT INTO "runs" VALUES(5,'check','shop','default','main','2026-12-30 02:18:39.193008',NULL,NULL,'shop.yaml','http://127.0.0.1:41073');
INSERT INTO "runs" VALUES(6,'check','shop','default','main','2026-12-30 02:18:46.254569',NULL,NULL,'shop.yaml','http://127.0.0.1:41073');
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
INSERT INTO "shape_fields" VALUES(2,'$.alpha','alpha','number');
INSERT INTO "shape_fields" VALUES(2,'$.bravo','bravo','number');
INSERT INTO "shape_fields" VALUES(2,'$.charlie','charlie','number');
INSERT INTO "shape_fields" VALUES(2,'$.delta','delta','number');
INSERT INTO "shape_fields" VALUES(2,'$.echo','echo','number');
INSERT INTO "shape_fields" VALUES(2,'$.foxtrot','foxtrot','number');
INSERT INTO "shape_fields" VALUES(2,'$.golf','golf','number');
INSERT INTO "shape_fields" VALUES(2,'$.hotel','hotel','number');
INSERT INTO "shape_fields" VALUES(3,'$','','object');
INSERT INTO "shape_fields" VALUES(3,'$.alpha','alpha','number');
INSERT INTO "shape_fields" VALUES(3,'$.bravo','bravo','number');
INSERT INTO "shape_fields" VALUES(3,'$.charlie','charlie','number');
INSERT INTO "shape_fields" VALUES(3,'$.delta','delta','number');
INSERT INTO "shape_fields" VALUES(3,'$.echo','echo','number');
INSERT INTO "shape_fields" VALUES(3,'$.foxtrot','foxtrot','number');
INSERT INTO "shape_fields" VALUES(3,'$.golf','golf','number');
INSERT INTO "shape_fields" VALUES(3,'$.hotel','hotel','number');
INSERT INTO "shape_fields" VALUES(4,'$','','object');
INSERT INTO "shape_fields" VALUES(4,'$.alpha','alpha','number');
INSERT INTO "shape_fields" VALUES(4,'$.bravo','bravo','number');
INSERT INTO "shape_fields" VALUES(4,'$.charlie','charlie','number');
INSERT INTO "shape_fields" VALUES(4,'$.delta','delta','number');
INSERT INTO "shape_fields" VALUES(4,'$.echo','echo','number');
INSERT INTO "shape_fields" VALUES(4,'$.foxtrot','foxtrot','number');
INSERT INTO "shape_fields" VALUES(4,'$.golf','golf','number');
INSERT INTO "shape_fields" VALUES(4,'$.hotel','hotel','number');
INSERT INTO "shape_fields" VALUES(5,'$','','object');
INSERT INTO "shape_fields" VALUES(5,'$.street','street','string');
INSERT INTO "shape_fields" VALUES(5,'$.tags','tags','array');
INSERT INTO "shape_fields" VALUES(5,'$.tags[*]','','string');
INSERT INTO "shape_fields" VALUES(5,'$[''pay grade'']','pay grade','number');
INSERT INTO "shape_fields" VALUES(6,'$','','object');
INSERT INTO "shape_fields" VALUES(7,'$','','object');
INSERT INTO "shape_fields" VALUES(7,'$.hits','hits','number');
INSERT INTO "shape_fields" VALUES(7,'$.price','price','number');
INSERT INTO "shape_fields" VALUES(7,'$.score','score','number');
INSERT INTO "shape_fields" VALUES(8,'$','','object');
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
INSERT INTO "shapes" VALUES(1,'510c34a7db10245d99c620cc9141a7870d4c4f9e1889dd0ec216c0293bc44bed','GET /item',200,'9adf90825f4e42c5fc394998c9edbce28dbd19c23ed212d3056f09350588344a','json');
INSERT INTO "shapes" VALUES(2,'0a4c3037d8533cc593b79fa6a86288a1af40853f8be065b3dfb92bfd268a7697','GET /whole',200,'709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8','json');
INSERT INTO "shapes" VALUES(3,'4ec55646ace9e99325303e045e6526753da9af8abc81840b85a42edbfccf80d8','GET /part',200,'709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8','json');
INSERT INTO "shapes" VALUES(4,'d19c291f75ca3786f592e94a0aac455dbb05c88d0a6a50a6e3451b9e94fb3ab2','GET /merged',200,'709307a741ab3bb9dfab023b036bb5c229bc7dff9fc0aacb5e966f8bf90206f8','json');
INSERT INTO "shapes" VALUES(5,'8e648986cfdcc661836eb05c7d82589b562b40362dcd9df76b7239060f20082c','GET /person',200,'965ac0b07af83ad0a85a09d9197ce0fd31215dd43fec3341b0f3a36e41bdcd11','json');
INSERT INTO "shapes" VALUES(6,'56d9e5135e536d525249a47ffc9bd8b622ec9cea5a504fdf8ceabaf995b82547','GET /strict',200,'44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a','json');
INSERT INTO "shapes" VALUES(7,'011b5500aac48512db237c46bef58b6d7b2bc99779dea1b5207a01ddb6ce965f','GET /item',200,'7c4f58ff5c7dec4cb2ce569b9f0f17a0dac1876f0c800c9be47074ea20cc8b49','json');
INSERT INTO "shapes" VALUES(8,'098a6a90e2c04fe2bf26d97dfe74cdabf2732e8fdc7d7a8800d709e6eab5b5e2','GET /strict',201,'44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a','json');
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
