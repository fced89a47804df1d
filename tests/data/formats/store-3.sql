CREATE SCHEMA sample_store;
CREATE TABLE sample_store.onefold_entities (
    cluster_id bigint NOT NULL,
    canonical bigint,
    successor bigint
);
CREATE TABLE sample_store.onefold_records (
    record bigint NOT NULL,
    source text,
    id text,
    version bigint,
    digest bigint,
    first_seen bigint,
    last_seen bigint,
    last_changed bigint,
    missing bigint,
    cluster_id bigint,
    placed_at bigint,
    probability double precision
);
CREATE TABLE sample_store.onefold_versions (
    version bigint NOT NULL,
    record bigint,
    since bigint,
    data text
);
ALTER TABLE ONLY sample_store.onefold_versions ALTER COLUMN data SET STATISTICS 0;
CREATE VIEW sample_store.clean AS
 SELECT e.cluster_id,
    ( SELECT count(*) AS count
           FROM sample_store.onefold_records m
          WHERE (m.cluster_id = e.cluster_id)) AS record_count,
    (v.parsed ->> 0) AS id,
    (v.parsed ->> 1) AS a,
    (v.parsed ->> 2) AS b,
    (v.parsed ->> 3) AS spend
   FROM ((sample_store.onefold_entities e
     JOIN sample_store.onefold_records r ON ((r.record = e.canonical)))
     JOIN ( SELECT onefold_versions.version,
            onefold_versions.record,
            onefold_versions.since,
            onefold_versions.data,
            p.parsed
           FROM sample_store.onefold_versions,
            LATERAL ( SELECT (replace(replace(onefold_versions.data, '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::jsonb AS parsed
                 OFFSET 0) p) v ON ((v.version = r.version)));
CREATE VIEW sample_store.cluster_ids AS
 SELECT onefold_entities.cluster_id,
        CASE
            WHEN (onefold_entities.canonical IS NULL) THEN onefold_entities.successor
            ELSE onefold_entities.cluster_id
        END AS current_cluster_id
   FROM sample_store.onefold_entities;
CREATE TABLE sample_store.onefold_events (
    number bigint NOT NULL,
    happened_at bigint,
    event text,
    from_cluster_id bigint,
    to_cluster_id bigint,
    records bigint,
    maker text
);
CREATE VIEW sample_store.cluster_log AS
 SELECT onefold_events.number,
    to_timestamp((onefold_events.happened_at)::double precision) AS happened_at,
    onefold_events.event,
    onefold_events.from_cluster_id,
    onefold_events.to_cluster_id,
    onefold_events.records,
    onefold_events.maker
   FROM sample_store.onefold_events;
CREATE TABLE sample_store.onefold_verdicts (
    number bigint NOT NULL,
    earlier bigint,
    later bigint,
    is_same bigint,
    reviewer text,
    decided_at bigint
);
CREATE TABLE sample_store.onefold_waiting_verdicts (
    number bigint NOT NULL,
    source_l text,
    id_l text,
    source_r text,
    id_r text,
    is_same bigint,
    reviewer text,
    decided_at bigint
);
CREATE VIEW sample_store.decisions AS
 SELECT a.source AS source_l,
    a.id AS id_l,
    b.source AS source_r,
    b.id AS id_r,
        CASE x.is_same
            WHEN 1 THEN 'same'::text
            ELSE 'different'::text
        END AS label,
    x.reviewer AS maker,
    to_timestamp((x.decided_at)::double precision) AS decided_at,
    NULL::double precision AS match_probability
   FROM ((sample_store.onefold_verdicts x
     JOIN sample_store.onefold_records a ON ((a.record = x.earlier)))
     JOIN sample_store.onefold_records b ON ((b.record = x.later)))
UNION ALL
 SELECT c.source AS source_l,
    c.id AS id_l,
    r.source AS source_r,
    r.id AS id_r,
    'same'::text AS label,
    'auto'::text AS maker,
    to_timestamp((
        CASE
            WHEN (c.placed_at > r.placed_at) THEN c.placed_at
            ELSE r.placed_at
        END)::double precision) AS decided_at,
        CASE
            WHEN (c.placed_at > r.placed_at) THEN c.probability
            ELSE r.probability
        END AS match_probability
   FROM ((sample_store.onefold_records r
     JOIN sample_store.onefold_entities e ON ((e.cluster_id = r.cluster_id)))
     JOIN sample_store.onefold_records c ON (((c.record = e.canonical) AND (c.record <> r.record))))
  WHERE ((NOT (EXISTS ( SELECT 1
           FROM sample_store.onefold_verdicts x
          WHERE ((x.later = r.record) AND (x.earlier = c.record))))) AND (NOT (EXISTS ( SELECT 1
           FROM sample_store.onefold_verdicts x
          WHERE ((x.later = c.record) AND (x.earlier = r.record))))))
UNION ALL
 SELECT x.source_l,
    x.id_l,
    x.source_r,
    x.id_r,
        CASE x.is_same
            WHEN 1 THEN 'same'::text
            ELSE 'different'::text
        END AS label,
    x.reviewer AS maker,
    to_timestamp((x.decided_at)::double precision) AS decided_at,
    NULL::double precision AS match_probability
   FROM sample_store.onefold_waiting_verdicts x;
CREATE TABLE sample_store.onefold_feed (
    number bigint NOT NULL,
    run bigint,
    event text,
    cluster_id bigint,
    other_cluster_id bigint,
    is_current bigint,
    digest bigint,
    missing bigint,
    record_count bigint,
    data text
);
ALTER TABLE ONLY sample_store.onefold_feed ALTER COLUMN data SET STATISTICS 0;
CREATE VIEW sample_store.entity_status AS
 SELECT onefold_feed.cluster_id,
    onefold_feed.record_count,
    (onefold_feed.missing = 1) AS missing
   FROM sample_store.onefold_feed
  WHERE (onefold_feed.is_current = 1)
  ORDER BY onefold_feed.cluster_id;
CREATE VIEW sample_store.golden AS
 SELECT v.cluster_id,
    v.record_count,
    (v.parsed ->> 0) AS id,
    (v.parsed ->> 1) AS a,
    (v.parsed ->> 2) AS b,
    (v.parsed ->> 3) AS spend,
    (v.parsed ->> 4) AS spend_sum
   FROM ( SELECT onefold_feed.number,
            onefold_feed.run,
            onefold_feed.event,
            onefold_feed.cluster_id,
            onefold_feed.other_cluster_id,
            onefold_feed.is_current,
            onefold_feed.digest,
            onefold_feed.missing,
            onefold_feed.record_count,
            onefold_feed.data,
            p.parsed
           FROM sample_store.onefold_feed,
            LATERAL ( SELECT (replace(replace(onefold_feed.data, '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::jsonb AS parsed
                 OFFSET 0) p) v
  WHERE (v.is_current = 1)
  ORDER BY v.cluster_id;
CREATE VIEW sample_store.history AS
 SELECT r.source AS record_source,
    r.id AS record_id,
    v.version AS record_version,
    to_timestamp((v.since)::double precision) AS valid_from,
    (v.version = r.version) AS is_current,
    (v.parsed ->> 0) AS id,
    (v.parsed ->> 1) AS a,
    (v.parsed ->> 2) AS b,
    (v.parsed ->> 3) AS spend
   FROM (sample_store.onefold_records r
     JOIN ( SELECT onefold_versions.version,
            onefold_versions.record,
            onefold_versions.since,
            onefold_versions.data,
            p.parsed
           FROM sample_store.onefold_versions,
            LATERAL ( SELECT (replace(replace(onefold_versions.data, '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::jsonb AS parsed
                 OFFSET 0) p) v ON ((v.record = r.record)));
CREATE TABLE sample_store.onefold_doubts (
    clusters bigint NOT NULL,
    earlier bigint,
    later bigint,
    probability double precision,
    priority double precision
);
CREATE TABLE sample_store.onefold_journal (
    number bigint NOT NULL,
    run bigint,
    step bytea
);
ALTER TABLE ONLY sample_store.onefold_journal ALTER COLUMN step SET STATISTICS 0;
ALTER TABLE ONLY sample_store.onefold_journal ALTER COLUMN step SET STORAGE EXTERNAL;
CREATE TABLE sample_store.onefold_lingering (
    name_digest bigint NOT NULL,
    run bigint
);
CREATE TABLE sample_store.onefold_meta (
    key text NOT NULL,
    value text
);
ALTER TABLE ONLY sample_store.onefold_meta ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE sample_store.onefold_moves (
    number bigint NOT NULL,
    record bigint,
    run bigint,
    from_cluster_id bigint,
    to_cluster_id bigint,
    reason text,
    cause bigint,
    reviewer text,
    partner bigint,
    probability double precision
);
CREATE TABLE sample_store.onefold_overrides (
    number bigint NOT NULL,
    cluster_id bigint,
    column_name text,
    value text,
    steward text,
    made_at bigint,
    source text,
    id text
);
ALTER TABLE ONLY sample_store.onefold_overrides ALTER COLUMN value SET STATISTICS 0;
CREATE TABLE sample_store.onefold_pages (
    page bigint NOT NULL,
    bytes bytea
);
ALTER TABLE ONLY sample_store.onefold_pages ALTER COLUMN bytes SET STATISTICS 0;
ALTER TABLE ONLY sample_store.onefold_pages ALTER COLUMN bytes SET STORAGE EXTERNAL;
CREATE TABLE sample_store.onefold_runs (
    run bigint NOT NULL,
    happened_at bigint,
    command text,
    figures text,
    undone_by bigint,
    changes bytea
);
ALTER TABLE ONLY sample_store.onefold_runs ALTER COLUMN changes SET STATISTICS 0;
ALTER TABLE ONLY sample_store.onefold_runs ALTER COLUMN changes SET STORAGE EXTERNAL;
CREATE TABLE sample_store.onefold_snapshots (
    source text NOT NULL,
    taken_at bigint
);
CREATE TABLE sample_store.onefold_undone_ids (
    cluster_id bigint NOT NULL,
    record_digest bigint,
    run bigint
);
CREATE VIEW sample_store.overrides AS
 SELECT o.current_cluster_id AS cluster_id,
    o.column_name,
    o.value,
    o.steward,
    to_timestamp((o.made_at)::double precision) AS made_at
   FROM ( SELECT o_1.number,
            o_1.cluster_id,
            o_1.column_name,
            o_1.value,
            o_1.steward,
            o_1.made_at,
            o_1.source,
            o_1.id,
            COALESCE(e.successor, e.cluster_id) AS current_cluster_id
           FROM (sample_store.onefold_overrides o_1
             LEFT JOIN sample_store.onefold_entities e ON ((e.cluster_id = o_1.cluster_id)))) o;
CREATE VIEW sample_store.records AS
 SELECT r.source,
    r.id,
    r.cluster_id,
    c.source AS canonical_source,
    c.id AS canonical_id,
        CASE
            WHEN (EXISTS ( SELECT 1
               FROM ( SELECT d.clusters,
                        d.earlier,
                        d.later,
                        d.probability,
                        d.priority
                       FROM sample_store.onefold_doubts d
                      WHERE (NOT (EXISTS ( SELECT 1
                               FROM sample_store.onefold_verdicts x
                              WHERE ((x.later = d.later) AND (x.earlier = d.earlier)))))) o
              WHERE (o.later = r.record))) THEN 'review'::text
            WHEN (e.canonical = r.record) THEN 'canonical'::text
            ELSE 'duplicate'::text
        END AS status,
    (r.missing = 1) AS missing,
    to_timestamp((r.first_seen)::double precision) AS first_seen,
    to_timestamp((COALESCE(( SELECT s.taken_at
           FROM sample_store.onefold_snapshots s
          WHERE ((s.source = r.source) AND (r.missing = 0) AND (s.taken_at > r.last_seen))), r.last_seen))::double precision) AS last_seen,
    to_timestamp((r.last_changed)::double precision) AS last_changed
   FROM ((sample_store.onefold_records r
     JOIN sample_store.onefold_entities e ON ((e.cluster_id = r.cluster_id)))
     LEFT JOIN sample_store.onefold_records c ON (((c.record = e.canonical) AND (c.record <> r.record))));
CREATE VIEW sample_store.review_queue AS
 SELECT a.source AS source_l,
    a.id AS id_l,
    b.source AS source_r,
    b.id AS id_r,
    a.cluster_id AS cluster_id_l,
    b.cluster_id AS cluster_id_r,
    o.probability AS match_probability,
    o.priority
   FROM ((( SELECT d.clusters,
            d.earlier,
            d.later,
            d.probability,
            d.priority
           FROM sample_store.onefold_doubts d
          WHERE (NOT (EXISTS ( SELECT 1
                   FROM sample_store.onefold_verdicts x
                  WHERE ((x.later = d.later) AND (x.earlier = d.earlier)))))) o
     JOIN sample_store.onefold_records a ON ((a.record = o.earlier)))
     JOIN sample_store.onefold_records b ON ((b.record = o.later)));
CREATE VIEW sample_store.status_counts AS
 SELECT every.status,
    count(every.record) AS records
   FROM ( SELECT
                CASE
                    WHEN (EXISTS ( SELECT 1
                       FROM ( SELECT d.clusters,
                                d.earlier,
                                d.later,
                                d.probability,
                                d.priority
                               FROM sample_store.onefold_doubts d
                              WHERE (NOT (EXISTS ( SELECT 1
                                       FROM sample_store.onefold_verdicts x
                                      WHERE ((x.later = d.later) AND (x.earlier = d.earlier)))))) o
                      WHERE (o.later = r.record))) THEN 'review'::text
                    WHEN (e.canonical = r.record) THEN 'canonical'::text
                    ELSE 'duplicate'::text
                END AS status,
            r.record
           FROM (sample_store.onefold_records r
             JOIN sample_store.onefold_entities e ON ((e.cluster_id = r.cluster_id)))
        UNION ALL
         SELECT 'canonical'::text,
            NULL::bigint
        UNION ALL
         SELECT 'duplicate'::text,
            NULL::bigint
        UNION ALL
         SELECT 'review'::text,
            NULL::bigint) every
  GROUP BY every.status;
CREATE VIEW sample_store.variants AS
 SELECT r.cluster_id,
    r.source AS record_source,
    r.id AS record_id,
        CASE
            WHEN (EXISTS ( SELECT 1
               FROM ( SELECT d.clusters,
                        d.earlier,
                        d.later,
                        d.probability,
                        d.priority
                       FROM sample_store.onefold_doubts d
                      WHERE (NOT (EXISTS ( SELECT 1
                               FROM sample_store.onefold_verdicts x
                              WHERE ((x.later = d.later) AND (x.earlier = d.earlier)))))) o
              WHERE (o.later = r.record))) THEN 'review'::text
            WHEN (e.canonical = r.record) THEN 'canonical'::text
            ELSE 'duplicate'::text
        END AS record_status,
    (v.parsed ->> 0) AS id,
    (v.parsed ->> 1) AS a,
    (v.parsed ->> 2) AS b,
    (v.parsed ->> 3) AS spend
   FROM ((sample_store.onefold_records r
     JOIN sample_store.onefold_entities e ON ((e.cluster_id = r.cluster_id)))
     JOIN ( SELECT onefold_versions.version,
            onefold_versions.record,
            onefold_versions.since,
            onefold_versions.data,
            p.parsed
           FROM sample_store.onefold_versions,
            LATERAL ( SELECT (replace(replace(onefold_versions.data, '\\'::text, '\u005c'::text), '\u0000'::text, '\ufffd'::text))::jsonb AS parsed
                 OFFSET 0) p) v ON ((v.version = r.version)));
INSERT INTO sample_store.onefold_entities VALUES (1, 0, NULL);
INSERT INTO sample_store.onefold_entities VALUES (2, 2, NULL);
INSERT INTO sample_store.onefold_entities VALUES (3, 3, NULL);
INSERT INTO sample_store.onefold_feed VALUES (1, 1, 'created', 1, NULL, 1, -5426257758580833520, 0, 2, '["1","x","p","10.50",30.75]');
INSERT INTO sample_store.onefold_feed VALUES (2, 1, 'created', 2, NULL, 1, -1187394397335810215, 0, 1, '["3","y","r","5.00",5.0]');
INSERT INTO sample_store.onefold_feed VALUES (3, 1, 'created', 3, NULL, 1, -36398981990156596, 0, 1, '["4","z","s","1.25",1.25]');
INSERT INTO sample_store.onefold_feed VALUES (4, 3, 'retired', 4, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO sample_store.onefold_feed VALUES (5, 3, 'retired', 5, NULL, 0, NULL, NULL, NULL, NULL);
INSERT INTO sample_store.onefold_lingering VALUES (-5220394935374514457, 3);
INSERT INTO sample_store.onefold_lingering VALUES (-877828491393396374, 3);
INSERT INTO sample_store.onefold_lingering VALUES (3140271057170214383, 3);
INSERT INTO sample_store.onefold_lingering VALUES (8508334787791222734, 3);
INSERT INTO sample_store.onefold_meta VALUES ('format_version', '3');
INSERT INTO sample_store.onefold_meta VALUES ('state', '{"derived_by":{"version":3,"lexicon":"7d5d39b7213fcacb"},"asked":{"format_version":1,"input":{"format":null,"encoding":null,"delimiter":null,"header_line":null,"date_order":null,"sheet":null,"records":null},"columns":{},"exact":{"keys":[{"content":["a"]},{"content":["b"]}],"tracking":["utm_*","gclid","fbclid"],"alone":true},"blocking":[],"comparisons":[],"model":{"classes":null,"prior":null,"label_column":null,"labels":null,"seed":1,"sample_pairs":100000,"max_iterations":500},"cluster":{"method":"average","threshold":0.5,"identifiers_separate":true},"merge":{"default":"most_frequent"},"output":{"pairs_floor":-10.0,"format":"parquet","nested":false}},"trained":{"scores":{"model":{"format_version":1,"prior":0.125,"classes":{"unrelated":{"share":1.0,"by_chance":true}},"comparisons":[],"config":{"format_version":1,"input":{"format":null,"encoding":null,"delimiter":null,"header_line":null,"date_order":null,"sheet":null,"records":null},"columns":{},"exact":{"keys":[{"content":["a"]},{"content":["b"]}],"tracking":["utm_*","gclid","fbclid"],"alone":true},"blocking":[],"comparisons":[],"model":{"classes":[],"prior":null,"label_column":null,"labels":null,"seed":1,"sample_pairs":100000,"max_iterations":500},"cluster":{"method":"average","threshold":0.5,"identifiers_separate":true},"merge":{"default":"most_frequent"},"output":{"pairs_floor":-10.0,"format":"parquet","nested":false}}},"em":{"converged":true,"iterations":1,"changes":[0.0],"levels_never_seen":[]},"histogram":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"floor":0.05,"key":0},"records":4,"arrivals":0,"gauges":{"a usable `a`":1.0,"a usable `b`":1.0},"likely_pairs":0,"checks":[{"name":"unrelated_names","result":"check","value":1.0,"evidence":"100% of merged records are with one of an unrelated name (2 of 2)","next":"onefold sync --store STORE -o DIR, which gives the next step"},{"name":"unsupported_merges","result":"good","value":1.0,"evidence":"100% of merged records have no more than a name in common with the rest of their cluster (2 of 2)"},{"name":"collapse","result":"good","value":0.0,"evidence":"0% of the different names fell into the three largest clusters (0 of 4)"},{"name":"near_threshold","result":"good","value":0.0,"evidence":"0% of the merges that were made or nearly made are close to the threshold (0 of 1)"}]},"schema":{"headings":[{"name":"id","path":["id"],"is_filled":true},{"name":"a","path":["a"],"is_filled":true},{"name":"b","path":["b"],"is_filled":true},{"name":"spend","path":["spend"],"is_filled":true}]},"id_columns":{"default":["id"]},"date_order":null,"notation":{"date_orders":{},"decimal_marks":{}},"totals":{"columns":[{"column":"spend","place":4,"decimal_mark":"."}],"undecided":["id","a","b"],"currency_column":null},"next_record":4,"next_version":4,"last_cluster_id":5,"records":4,"clusters":3,"obeyed":[]}');
INSERT INTO sample_store.onefold_pages VALUES (0, '\x4152524f57310000ffffffff1001000004000000f2ffffff140000000400010000000a000b0008000a000400f8ffffff0c000000080008000000040005000000a40000007c000000540000002c000000040000005cffffff18000000100000000800000001180000000000005cffffff010000003400000080ffffff180000001000000008000000011800000000000080ffffff0100000033000000a4ffffff1800000010000000080000000118000000000000a4ffffff0100000032000000c8ffffff1800000010000000080000000118000000000000c8ffffff0100000031000000ecffffff2c00000020000000180000000118000010001200040010001100080000000c0000000000fcffffff04000400010000003000000000000000ffffffff6801000004000000f2ffffff140000000400030000000a000b0008000a000400eefffffff4000000480000001400000000000e00100000000400080000000c000500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000050000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ffffffff0000000004000000ecffffff400000003800000014000000040000000c0012001000040008000c00010000002001000000000000700100000000000000000000000000000000000000000000f8ffffff0c000000080008000000040005000000a40000007c000000540000002c000000040000005cffffff18000000100000000800000001180000000000005cffffff010000003400000080ffffff180000001000000008000000011800000000000080ffffff0100000033000000a4ffffff1800000010000000080000000118000000000000a4ffffff0100000032000000c8ffffff1800000010000000080000000118000000000000c8ffffff0100000031000000ecffffff2c00000020000000180000000118000010001200040010001100080000000c0000000000fcffffff04000400010000003000360100004152524f5731');
INSERT INTO sample_store.onefold_pages VALUES (21474836480, '\x040000002b285e1d4def2c29a20f298d78b1bcd10400000072a9f61d24d4f320eee246c105f732d3040000009034b50a21abbd20047ec67aa31b5a9d0400000021abbd20f475092aa31b5a9d7edb43ba');
INSERT INTO sample_store.onefold_pages VALUES (8589934592, '\x000000000200000001000000010000000300000001000000020000000100000002000000030000000000000003000000');
INSERT INTO sample_store.onefold_pages VALUES (12884901888, '\x5a054240a87747ef63d934363864343100000000020000005349dfd57b4ab47a2acf37626361633800000000020000000228f711c95e0748961934316231396600000000020000007eca788aa33e9c4a96193431623139660000000002000000');
INSERT INTO sample_store.onefold_records VALUES (0, 'default', '1', 0, -2460274188323148839, 1767225600, 1767225600, 1767225600, 0, 1, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (1, 'default', '2', 1, -3891087501159299996, 1767225600, 1767225600, 1767225600, 0, 1, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (2, 'default', '3', 2, -1629911062891409994, 1767225600, 1767225600, 1767225600, 0, 2, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (3, 'default', '4', 3, -5807739883043740033, 1767225600, 1767225600, 1767225600, 0, 3, 1767225600, NULL);
INSERT INTO sample_store.onefold_runs VALUES (1, 1767225600, 'sync', '{"new":4,"changed":0,"unchanged":0,"missing":0,"merges":0,"splits":0,"records":4,"clusters":3}', NULL, '\x040000000101010000010102000001020300000103');
INSERT INTO sample_store.onefold_runs VALUES (2, 1767312000, 'sync', '{"new":2,"changed":0,"unchanged":0,"missing":0,"merges":0,"splits":0,"records":6,"clusters":5}', 3, NULL);
INSERT INTO sample_store.onefold_runs VALUES (3, 1798797238, 'undo', '{"records":4,"clusters":3}', NULL, NULL);
INSERT INTO sample_store.onefold_undone_ids VALUES (4, 6127398781749238003, 3);
INSERT INTO sample_store.onefold_undone_ids VALUES (5, 2596228703898712436, 3);
INSERT INTO sample_store.onefold_versions VALUES (0, 0, 1767225600, '["1","x","p","10.50"]');
INSERT INTO sample_store.onefold_versions VALUES (1, 1, 1767225600, '["2","x","q","20.25"]');
INSERT INTO sample_store.onefold_versions VALUES (2, 2, 1767225600, '["3","y","r","5.00"]');
INSERT INTO sample_store.onefold_versions VALUES (3, 3, 1767225600, '["4","z","s","1.25"]');
ALTER TABLE ONLY sample_store.onefold_doubts
    ADD CONSTRAINT onefold_doubts_pkey PRIMARY KEY (clusters);
ALTER TABLE ONLY sample_store.onefold_entities
    ADD CONSTRAINT onefold_entities_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY sample_store.onefold_events
    ADD CONSTRAINT onefold_events_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_feed
    ADD CONSTRAINT onefold_feed_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_journal
    ADD CONSTRAINT onefold_journal_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_lingering
    ADD CONSTRAINT onefold_lingering_pkey PRIMARY KEY (name_digest);
ALTER TABLE ONLY sample_store.onefold_meta
    ADD CONSTRAINT onefold_meta_pkey PRIMARY KEY (key);
ALTER TABLE ONLY sample_store.onefold_moves
    ADD CONSTRAINT onefold_moves_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_overrides
    ADD CONSTRAINT onefold_overrides_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_pages
    ADD CONSTRAINT onefold_pages_pkey PRIMARY KEY (page);
ALTER TABLE ONLY sample_store.onefold_records
    ADD CONSTRAINT onefold_records_pkey PRIMARY KEY (record);
ALTER TABLE ONLY sample_store.onefold_runs
    ADD CONSTRAINT onefold_runs_pkey PRIMARY KEY (run);
ALTER TABLE ONLY sample_store.onefold_snapshots
    ADD CONSTRAINT onefold_snapshots_pkey PRIMARY KEY (source);
ALTER TABLE ONLY sample_store.onefold_undone_ids
    ADD CONSTRAINT onefold_undone_ids_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY sample_store.onefold_verdicts
    ADD CONSTRAINT onefold_verdicts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_versions
    ADD CONSTRAINT onefold_versions_pkey PRIMARY KEY (version);
ALTER TABLE ONLY sample_store.onefold_waiting_verdicts
    ADD CONSTRAINT onefold_waiting_verdicts_pkey PRIMARY KEY (number);
CREATE INDEX onefold_doubts_by_record ON sample_store.onefold_doubts USING btree (later);
CREATE INDEX onefold_entities_by_successor ON sample_store.onefold_entities USING btree (successor) WHERE (successor IS NOT NULL);
CREATE INDEX onefold_feed_by_cluster ON sample_store.onefold_feed USING btree (cluster_id);
CREATE INDEX onefold_moves_by_record ON sample_store.onefold_moves USING btree (record);
CREATE INDEX onefold_records_by_cluster ON sample_store.onefold_records USING btree (cluster_id);
CREATE INDEX onefold_records_by_id ON sample_store.onefold_records USING hash (id);
CREATE INDEX onefold_verdicts_by_record ON sample_store.onefold_verdicts USING btree (later);
CREATE INDEX onefold_versions_by_record ON sample_store.onefold_versions USING btree (record);
