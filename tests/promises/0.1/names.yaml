# The names of release 0.1, as it listed them itself. Later versions keep them, so this is never edited.

commands:
  demo: --serve --port V
  init: --output V
  import: --output V -o V --environment V --update --force --save-secrets
  record: --only V --tag V --skip-tag V --samples V --more --spread V --reason V --method V -X V
    --header V -H V --json V --store V --base-url V --env V --branch V --concurrency V --var V
    --format V --output V --verbose -v
  check: --only V --tag V --skip-tag V --fail-on V --record-new --no-record-new --explain
    --baselines V --baseline-from V --against V --send-writes --seed V --shard V --notify-slack V
    --samples V --spread V --shape --method V -X V --header V -H V --json V --store V --base-url V
    --env V --branch V --concurrency V --var V --format V --output V --verbose -v
  review: --run V --store V --env V --branch V
  accept: --all --path V --also --as V --run V --reason V --method V -X V --store V --env V --branch
    V --format V --output V
  undo: --method V -X V --store V --env V --branch V --format V --output V
  promote: --from V --branch V --force --reason V --method V -X V --store V --env V --format V
    --output V
  diff: --ignore V --exact V --shape --raw --fail-on V --format V --output V --verbose -v
  history: --field V --baselines --approvals --limit V --store V --env V --branch V --format V
    --output V --verbose -v
  report: --run V --exit-code --store V --env V --branch V --format V --output V --verbose -v
  similar: --limit V --store V --env V --format V --output V
  ask: --batch V --suite V --conversation V --store V --base-url V --env V --branch V --concurrency
    V --format V --output V
  chat: --suite V --resume --conversation V --store V --base-url V --env V --branch V --concurrency
    V
  schema: ""
  doctor: --store V --env V --format V
  variant list: --store V --env V --branch V --format V --output V
  variant name: --store V --env V --branch V --format V --output V
  variant retire: --reason V --store V --env V --branch V --format V --output V
  store copy: --store V --format V
  store prune: --older-than V --dry-run --store V --format V
  store reindex: --store V --format V
  baseline export: --suite V --store V --env V --branch V
  recall score: --k V -k V --per-query --format V --output V
  recall compare: --k V -k V --min-effect V --significance V --fail-on V --format V --output V
    --verbose -v
  slack: --suite V --port V --host V --approver V --channel V --every V --notify-slack V --store V
    --base-url V --env V --branch V --concurrency V
  slack manifest: --url V

# Each kind of mapping, at the first place where a suite can hold it. * is any key or member.
suite_keys:
  suite: headers cookies auth timeout retries confirm follow_redirects compare ignore optional
    nullable exact ordered key tolerance redact known $schema name description base_url variables
    environments auth_profiles concurrency rate_limit max_body_mb allow_hosts not_secret ready
    version setup requests cleanup chat recall
  suite.auth: bearer basic api_key oauth2 command client_cert client_key client_key_password ca
    insecure proxy use
  suite.known: path kind ticket until
  suite.ready: headers cookies auth timeout retries confirm follow_redirects compare ignore optional
    nullable exact ordered key tolerance redact known name description method path url query json
    form multipart body body_file graphql variables capture expect safe skip wait
  suite.version: headers cookies auth timeout retries confirm follow_redirects compare ignore
    optional nullable exact ordered key tolerance redact known name description method path url
    query json form multipart body body_file graphql variables capture expect safe skip commit
  suite.auth.basic: username password
  suite.auth.api_key: value header query cookie
  suite.auth.oauth2: token_url client_id client_secret refresh_token scope audience client_auth
  suite.environments.*: base_url variables auth baseline_from
  suite.auth_profiles.*: bearer basic api_key oauth2 command client_cert client_key
    client_key_password ca insecure proxy
  suite.ready.graphql: query variables operation
  suite.ready.expect: status values graphql_errors
  suite.setup.*: headers cookies auth timeout retries confirm follow_redirects compare ignore
    optional nullable exact ordered key tolerance redact known name description method path url
    query json form multipart body body_file graphql variables capture expect safe skip
  suite.requests.*: headers cookies auth timeout retries confirm follow_redirects compare ignore
    optional nullable exact ordered key tolerance redact known name description method path url
    query json form multipart body body_file graphql variables capture expect safe skip tags each
    paginate variants imported
  suite.chat.*: name description tags skip auth known preset url path python browser websocket
    method headers cookies query json form body follow_redirects timeout reply outage start capture
    accounts hooks probes scripts language facts wait settle repeat pass_rate concurrency
  suite.recall.*: k threshold scores min_effect significance min_overlap consistency own_text name
    description tags skip auth known retriever embedder memories queries qrels encoding
  suite.ready.multipart.*: value file filename content_type
  suite.requests.*.paginate: items next cursor param offset page more max_pages
  suite.chat.*.browser: input send messages traffic busy error quiet login
  suite.chat.*.reply: text when replace end error
  suite.chat.*.start: headers cookies auth timeout retries confirm follow_redirects compare ignore
    optional nullable exact ordered key tolerance redact known name description method path url
    query json form multipart body body_file graphql variables capture expect safe skip at
  suite.chat.*.hooks: memory search history forget restart cleanup
  suite.chat.*.probes: name repeat pass_rate turns messages spacing_ms tabs tell ask ask_all
  suite.recall.*.retriever: chroma faiss http python new_store run
  suite.recall.*.embedder: model openai python url api_key dimensions query_prefix document_prefix
    normalize
  suite.requests.*.variants.*: when
  suite.chat.*.accounts.*: user auth variables
  suite.chat.*.hooks.memory: command timeout at
  suite.chat.*.hooks.memory: python timeout at
  suite.chat.*.scripts.*: name repeat pass_rate steps
  suite.chat.*.facts.*: topic value tell change ask forget
  suite.recall.*.retriever.chroma: path url collection tenant database metric hnsw
  suite.recall.*.retriever.faiss: path ids metric factory params
  suite.recall.*.retriever.http: headers cookies auth timeout retries confirm follow_redirects
    compare ignore optional nullable exact ordered key tolerance redact known name description
    method path url query json form multipart body body_file graphql variables capture expect safe
    skip hits id score text metadata
  suite.recall.*.memories.*: id text metadata
  suite.recall.*.queries.*: id text description filter k relevant top within order prefix min_score
    max_score never nothing
  suite.chat.*.browser.login.*: fill value click wait_for
  suite.chat.*.scripts.*.steps.*: say user session expect never means kind hook pause

values:
  Verdict: pass regressed new error skipped
  Severity: breaking changed info
  Kind: status content_type malformed removed type format precision value members added header
    latency expectation graphql_errors pagination flaky forgot leaked stale undeleted lost_update
    duplicated reordered recall_drop rank diagnosis

report_keys:
  report: version suite run exit_code warnings explanation results
  run: id kind started_at environment branch commit ci_url suite_file base_url
  result: name category source verdict recorded error method url status elapsed_ms flaky retries
    variant muted notes baseline_version definition_changed sibling exhibits findings
  finding: kind severity message count detail path before after known first_seen last_good

# What docs/python.md, memory.md and recall.md pass by name, or read.
keywords:
  dejaqa:Options: environment
  dejaqa:Sampling: samples spread
  dejaqa:Acceptance: names reason
  dejaqa:Workspace.record: only
  dejaqa:Workspace.check: only
  dejaqa:Workspace.accept: ""
  dejaqa:Workspace.undo: ""
  dejaqa:Workspace.promote: ""
  dejaqa:Workspace.export: ""
  dejaqa:Workspace.check_response: record
  dejaqa:Workspace.check_retriever: record
  dejaqa:Report: suite run warnings explanation results
  dejaqa:Result: name category source verdict recorded error method url status elapsed_ms retries
    variant muted notes baseline_version definition_changed sibling exhibits findings
  dejaqa:Finding: kind message count detail path before after known first_seen last_good
  dejaqa.memory.standalone:probe: seed
  dejaqa.recall.evaluation:evaluate: baseline
  dejaqa.recall.retrievers.chroma:ChromaIndex: embedder metric
  dejaqa.recall.retrievers.faiss:FaissIndex: embedder metric

exports: Acceptance ChromaIndex DejaqaError FaissIndex Finding Kind Options Report Result Sampling
  Severity Verdict Workspace evaluate probe

pytest: --dejaqa-record --dejaqa-more --dejaqa-accept --dejaqa-seed --dejaqa-store --dejaqa-baselines
  --dejaqa-env --dejaqa-base-url dejaqa_store dejaqa_baselines dejaqa_env dejaqa_base_url
  dejaqa_suites dejaqa_check dejaqa_probe dejaqa_recall dejaqa_chroma dejaqa_faiss
