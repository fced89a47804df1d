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
CREATE VIEW sample_store.clean AS
 SELECT e.cluster_id,
    ( SELECT count(*) AS count
           FROM sample_store.onefold_records m
          WHERE (m.cluster_id = e.cluster_id)) AS record_count,
    (v.parsed ->> 0) AS id,
    (v.parsed ->> 1) AS a,
    (v.parsed ->> 2) AS b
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
    (v.parsed ->> 2) AS b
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
    (v.parsed ->> 2) AS b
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
CREATE TABLE sample_store.onefold_meta (
    key text NOT NULL,
    value text
);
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
CREATE TABLE sample_store.onefold_pages (
    page bigint NOT NULL,
    bytes bytea
);
CREATE TABLE sample_store.onefold_runs (
    run bigint NOT NULL,
    happened_at bigint,
    command text,
    figures text,
    undone_by bigint,
    changes bytea
);
CREATE TABLE sample_store.onefold_snapshots (
    source text NOT NULL,
    taken_at bigint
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
    (v.parsed ->> 2) AS b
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
INSERT INTO sample_store.onefold_entities VALUES (4, 1, NULL);
INSERT INTO sample_store.onefold_entities VALUES (5, 5, NULL);
INSERT INTO sample_store.onefold_entities VALUES (3, NULL, 2);
INSERT INTO sample_store.onefold_events VALUES (1, 1767312000, 'split', 1, 4, 1, 'auto');
INSERT INTO sample_store.onefold_events VALUES (2, 1767312000, 'merge', 3, 2, 1, 'auto');
INSERT INTO sample_store.onefold_feed VALUES (1, 1, 'created', 1, NULL, 0, 8437593127464226895, 0, 2, '["1","x","p"]');
INSERT INTO sample_store.onefold_feed VALUES (2, 1, 'created', 2, NULL, 0, 3586501035175045042, 0, 1, '["3","y","r"]');
INSERT INTO sample_store.onefold_feed VALUES (3, 1, 'created', 3, NULL, 0, 5487289978941054559, 0, 1, '["4","z","s"]');
INSERT INTO sample_store.onefold_feed VALUES (5, 2, 'updated', 2, NULL, 1, -5600678487614224395, 0, 3, '["3","y","s"]');
INSERT INTO sample_store.onefold_feed VALUES (6, 2, 'split_from', 4, 1, 1, 2574899801326912036, 0, 1, '["2","w","q"]');
INSERT INTO sample_store.onefold_feed VALUES (7, 2, 'created', 5, NULL, 1, 6029626199190377518, 0, 1, '["6","v","t"]');
INSERT INTO sample_store.onefold_feed VALUES (8, 2, 'merged_into', 3, 2, 0, NULL, NULL, NULL, NULL);
INSERT INTO sample_store.onefold_feed VALUES (4, 2, 'updated', 1, NULL, 0, -8344171124830204853, 0, 1, '["1","x","p"]');
INSERT INTO sample_store.onefold_feed VALUES (9, 3, 'updated', 1, NULL, 1, -8008440225030768236, 0, 1, '["1","Steward","p"]');
INSERT INTO sample_store.onefold_journal VALUES (1, 2, '\x0f6f6e65666f6c645f7265636f7264730202096c6173745f7365656e076d697373696e670301020180e4ad950d0100');
INSERT INTO sample_store.onefold_journal VALUES (2, 2, '\x106f6e65666f6c645f76657273696f6e730001010801010a01010c');
INSERT INTO sample_store.onefold_journal VALUES (3, 2, '\x0f6f6e65666f6c645f7265636f72647302030776657273696f6e066469676573740c6c6173745f6368616e676564040102010201fcf39580e5a291b45b0180e4ad950d');
INSERT INTO sample_store.onefold_journal VALUES (4, 2, '\x0d6f6e65666f6c645f6d6f76657300010102010104');
INSERT INTO sample_store.onefold_journal VALUES (5, 2, '\x0f6f6e65666f6c645f7265636f72647302030a636c75737465725f696409706c616365645f61740b70726f626162696c69747904010601060180e4ad950d0004010201020180e4ad950d00');
INSERT INTO sample_store.onefold_journal VALUES (6, 2, '\x0f6f6e65666f6c645f7265636f7264730001010801010a');
INSERT INTO sample_store.onefold_journal VALUES (7, 2, '\x106f6e65666f6c645f656e74697469657302010963616e6f6e6963616c02010201000201040104');
INSERT INTO sample_store.onefold_journal VALUES (8, 2, '\x106f6e65666f6c645f656e7469746965730001010801010a');
INSERT INTO sample_store.onefold_journal VALUES (9, 2, '\x106f6e65666f6c645f656e74697469657302020963616e6f6e6963616c09737563636573736f72030106010600');
INSERT INTO sample_store.onefold_journal VALUES (10, 2, '\x0e6f6e65666f6c645f6576656e747300010102010104');
INSERT INTO sample_store.onefold_journal VALUES (11, 2, '\x0c6f6e65666f6c645f6d65746102010576616c75650203057374617465039d157b22646572697665645f6279223a7b2276657273696f6e223a332c226c657869636f6e223a2237643564333962373231336663616362227d2c2261736b6564223a7b22666f726d61745f76657273696f6e223a312c22696e707574223a7b22666f726d6174223a6e756c6c2c22656e636f64696e67223a6e756c6c2c2264656c696d69746572223a6e756c6c2c226865616465725f6c696e65223a6e756c6c2c22646174655f6f72646572223a6e756c6c2c227368656574223a6e756c6c2c227265636f726473223a6e756c6c7d2c22636f6c756d6e73223a7b7d2c226578616374223a7b226b657973223a5b7b22636f6e74656e74223a5b2261225d7d2c7b22636f6e74656e74223a5b2262225d7d5d2c22747261636b696e67223a5b2275746d5f2a222c2267636c6964222c226662636c6964225d2c22616c6f6e65223a747275657d2c22626c6f636b696e67223a5b5d2c22636f6d70617269736f6e73223a5b5d2c226d6f64656c223a7b22636c6173736573223a6e756c6c2c227072696f72223a6e756c6c2c226c6162656c5f636f6c756d6e223a6e756c6c2c226c6162656c73223a6e756c6c2c2273656564223a312c2273616d706c655f7061697273223a3130303030302c226d61785f697465726174696f6e73223a3530307d2c22636c7573746572223a7b226d6574686f64223a2261766572616765222c227468726573686f6c64223a302e352c226964656e746966696572735f7365706172617465223a747275657d2c226d65726765223a7b2264656661756c74223a226d6f73745f6672657175656e74227d2c226f7574707574223a7b2270616972735f666c6f6f72223a2d31302e302c22666f726d6174223a2270617271756574222c226e6573746564223a66616c73657d7d2c22747261696e6564223a7b2273636f726573223a7b226d6f64656c223a7b22666f726d61745f76657273696f6e223a312c227072696f72223a302e3132352c22636c6173736573223a7b22756e72656c61746564223a7b227368617265223a312e302c2262795f6368616e6365223a747275657d7d2c22636f6d70617269736f6e73223a5b5d2c22636f6e666967223a7b22666f726d61745f76657273696f6e223a312c22696e707574223a7b22666f726d6174223a6e756c6c2c22656e636f64696e67223a6e756c6c2c2264656c696d69746572223a6e756c6c2c226865616465725f6c696e65223a6e756c6c2c22646174655f6f72646572223a6e756c6c2c227368656574223a6e756c6c2c227265636f726473223a6e756c6c7d2c22636f6c756d6e73223a7b7d2c226578616374223a7b226b657973223a5b7b22636f6e74656e74223a5b2261225d7d2c7b22636f6e74656e74223a5b2262225d7d5d2c22747261636b696e67223a5b2275746d5f2a222c2267636c6964222c226662636c6964225d2c22616c6f6e65223a747275657d2c22626c6f636b696e67223a5b5d2c22636f6d70617269736f6e73223a5b5d2c226d6f64656c223a7b22636c6173736573223a5b5d2c227072696f72223a6e756c6c2c226c6162656c5f636f6c756d6e223a6e756c6c2c226c6162656c73223a6e756c6c2c2273656564223a312c2273616d706c655f7061697273223a3130303030302c226d61785f697465726174696f6e73223a3530307d2c22636c7573746572223a7b226d6574686f64223a2261766572616765222c227468726573686f6c64223a302e352c226964656e746966696572735f7365706172617465223a747275657d2c226d65726765223a7b2264656661756c74223a226d6f73745f6672657175656e74227d2c226f7574707574223a7b2270616972735f666c6f6f72223a2d31302e302c22666f726d6174223a2270617271756574222c226e6573746564223a66616c73657d7d7d2c22656d223a7b22636f6e766572676564223a747275652c22697465726174696f6e73223a312c226368616e676573223a5b302e305d2c226c6576656c735f6e657665725f7365656e223a5b5d7d2c22686973746f6772616d223a5b302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c302c305d2c22666c6f6f72223a302e30352c226b6579223a307d2c227265636f726473223a342c226172726976616c73223a302c22676175676573223a7b226120757361626c6520606160223a312e302c226120757361626c6520606260223a312e307d2c22636865636b73223a5b7b226e616d65223a22756e72656c617465645f6e616d6573222c22726573756c74223a22636865636b222c2276616c7565223a312e302c2265766964656e6365223a2231303025206f66206d6572676564207265636f726473206172652077697468206f6e65206f6620616e20756e72656c61746564206e616d65202832206f66203229222c226e657874223a226f6e65666f6c642073796e63202d2d73746f72652053544f5245202d6f204449522c20776869636820676976657320746865206e6578742073746570227d2c7b226e616d65223a22756e737570706f727465645f6d6572676573222c22726573756c74223a22676f6f64222c2276616c7565223a312e302c2265766964656e6365223a2231303025206f66206d6572676564207265636f7264732068617665206e6f206d6f7265207468616e2061206e616d6520696e20636f6d6d6f6e2077697468207468652072657374206f6620746865697220636c7573746572202832206f66203229227d2c7b226e616d65223a22636f6c6c61707365222c22726573756c74223a22676f6f64222c2276616c7565223a302e302c2265766964656e6365223a223025206f662074686520646966666572656e74206e616d65732066656c6c20696e746f20746865207468726565206c61726765737420636c757374657273202830206f66203429227d2c7b226e616d65223a226e6561725f7468726573686f6c64222c22726573756c74223a22676f6f64222c2276616c7565223a302e302c2265766964656e6365223a223025206f6620746865206d657267657320746861742077657265206d616465206f72206e6561726c79206d6164652061726520636c6f736520746f20746865207468726573686f6c64202830206f66203129227d5d7d2c22736368656d61223a7b2268656164696e6773223a5b7b226e616d65223a226964222c2270617468223a5b226964225d2c2269735f66696c6c6564223a747275657d2c7b226e616d65223a2261222c2270617468223a5b2261225d2c2269735f66696c6c6564223a747275657d2c7b226e616d65223a2262222c2270617468223a5b2262225d2c2269735f66696c6c6564223a747275657d5d7d2c2269645f636f6c756d6e73223a7b2264656661756c74223a5b226964225d7d2c22646174655f6f72646572223a6e756c6c2c226e6f746174696f6e223a7b22646174655f6f7264657273223a7b7d2c22646563696d616c5f6d61726b73223a7b7d7d2c226e6578745f7265636f7264223a342c226e6578745f76657273696f6e223a342c226c6173745f636c75737465725f6964223a332c227265636f726473223a342c22636c757374657273223a332c226f6265796564223a5b5d7d');
INSERT INTO sample_store.onefold_meta VALUES ('format_version', '2');
INSERT INTO sample_store.onefold_meta VALUES ('state', '{"derived_by":{"version":3,"lexicon":"7d5d39b7213fcacb"},"asked":{"format_version":1,"input":{"format":null,"encoding":null,"delimiter":null,"header_line":null,"date_order":null,"sheet":null,"records":null},"columns":{},"exact":{"keys":[{"content":["a"]},{"content":["b"]}],"tracking":["utm_*","gclid","fbclid"],"alone":true},"blocking":[],"comparisons":[],"model":{"classes":null,"prior":null,"label_column":null,"labels":null,"seed":1,"sample_pairs":100000,"max_iterations":500},"cluster":{"method":"average","threshold":0.5,"identifiers_separate":true},"merge":{"default":"most_frequent"},"output":{"pairs_floor":-10.0,"format":"parquet","nested":false}},"trained":{"scores":{"model":{"format_version":1,"prior":0.125,"classes":{"unrelated":{"share":1.0,"by_chance":true}},"comparisons":[],"config":{"format_version":1,"input":{"format":null,"encoding":null,"delimiter":null,"header_line":null,"date_order":null,"sheet":null,"records":null},"columns":{},"exact":{"keys":[{"content":["a"]},{"content":["b"]}],"tracking":["utm_*","gclid","fbclid"],"alone":true},"blocking":[],"comparisons":[],"model":{"classes":[],"prior":null,"label_column":null,"labels":null,"seed":1,"sample_pairs":100000,"max_iterations":500},"cluster":{"method":"average","threshold":0.5,"identifiers_separate":true},"merge":{"default":"most_frequent"},"output":{"pairs_floor":-10.0,"format":"parquet","nested":false}}},"em":{"converged":true,"iterations":1,"changes":[0.0],"levels_never_seen":[]},"histogram":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,2,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0],"floor":0.05,"key":0},"records":4,"arrivals":3,"gauges":{"a usable `a`":1.0,"a usable `b`":1.0},"checks":[{"name":"unrelated_names","result":"check","value":1.0,"evidence":"100% of merged records are with one of an unrelated name (2 of 2)","next":"onefold sync --store STORE -o DIR, which gives the next step"},{"name":"unsupported_merges","result":"good","value":1.0,"evidence":"100% of merged records have no more than a name in common with the rest of their cluster (2 of 2)"},{"name":"collapse","result":"good","value":0.0,"evidence":"0% of the different names fell into the three largest clusters (0 of 4)"},{"name":"near_threshold","result":"good","value":0.0,"evidence":"0% of the merges that were made or nearly made are close to the threshold (0 of 1)"}]},"schema":{"headings":[{"name":"id","path":["id"],"is_filled":true},{"name":"a","path":["a"],"is_filled":true},{"name":"b","path":["b"],"is_filled":true}]},"id_columns":{"default":["id"]},"date_order":null,"notation":{"date_orders":{},"decimal_marks":{}},"next_record":6,"next_version":7,"last_cluster_id":5,"records":6,"clusters":4,"obeyed":[]}');
INSERT INTO sample_store.onefold_moves VALUES (1, 1, 2, 1, 4, 'changed', NULL, NULL, NULL, NULL);
INSERT INTO sample_store.onefold_moves VALUES (2, 3, 2, 3, 2, 'other_new', 4, NULL, 4, 0.12499999962052694);
INSERT INTO sample_store.onefold_overrides VALUES (1, 1, 'a', 'Steward', 'Ann', 1798611230, 'default', '1');
INSERT INTO sample_store.onefold_pages VALUES (21474836480, '\x040000002b285e1d4def2c29a20f298d78b1bcd10400000072a9f61d24d4f320eee246c105f732d3040000009034b50a21abbd20047ec67aa31b5a9d0400000021abbd20f475092aa31b5a9d7edb43ba');
INSERT INTO sample_store.onefold_pages VALUES (12884901888, '\x5a054240a87747ef63d934363864343100000000020000005349dfd57b4ab47a2acf37626361633800000000020000000228f711c95e0748961934316231396600000000020000007eca788aa33e9c4a96193431623139660000000002000000');
INSERT INTO sample_store.onefold_pages VALUES (0, '\x4152524f57310000ffffffffe800000004000000f2ffffff140000000400010000000a000b0008000a000400f8ffffff0c0000000800080000000400040000007c000000540000002c0000000400000080ffffff180000001000000008000000011800000000000080ffffff0100000033000000a4ffffff1800000010000000080000000118000000000000a4ffffff0100000032000000c8ffffff1800000010000000080000000118000000000000c8ffffff0100000031000000ecffffff2c00000020000000180000000118000010001200040010001100080000000c0000000000fcffffff04000400010000003000000000000000ffffffff3001000004000000f2ffffff140000000400030000000a000b0008000a000400eeffffffcc000000400000001400000000000e00100000000400080000000c0004000000000000000000000000000000000000000000000000000000000000000000000000000000080000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000400000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ffffffff0000000004000000ecffffff400000003800000014000000040000000c0012001000040008000c0001000000f800000000000000380100000000000000000000000000000000000000000000f8ffffff0c0000000800080000000400040000007c000000540000002c0000000400000080ffffff180000001000000008000000011800000000000080ffffff0100000033000000a4ffffff1800000010000000080000000118000000000000a4ffffff0100000032000000c8ffffff1800000010000000080000000118000000000000c8ffffff0100000031000000ecffffff2c00000020000000180000000118000010001200040010001100080000000c0000000000fcffffff040004000100000030000e0100004152524f5731');
INSERT INTO sample_store.onefold_pages VALUES (21474836481, '\x04000000842e5340654d99a8a54d54ca0cf9bafc0400000024d4f320a20f298d78b1bcd105f732d304000000f475092a9dd0d0727edb43baebd5b2eb');
INSERT INTO sample_store.onefold_pages VALUES (8589934592, '\x000000000200000001000000040000000600000004000000020000000100000002000000030000000000000002000000050000000500000002000000060000000400000005000000');
INSERT INTO sample_store.onefold_pages VALUES (12884901889, '\x628d23a1dd498cdf8dbb33366435313800000000020000007da245fb26694b912acf376263616338000000000200000008070a30ebc04dbcdd7d6136323666630000000002000000');
INSERT INTO sample_store.onefold_pages VALUES (17179869184, '\x0000000005000000b4ab33c00100000005000000b4ab33c0');
INSERT INTO sample_store.onefold_records VALUES (0, 'default', '1', 0, 1029260487508244153, 1767225600, 1767225600, 1767225600, 0, 1, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (2, 'default', '3', 2, 5397917131245124726, 1767225600, 1767225600, 1767225600, 0, 2, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (3, 'default', '4', 3, 5626448011476728875, 1767225600, 1767225600, 1767225600, 0, 2, 1767312000, 0.12499999962052694);
INSERT INTO sample_store.onefold_records VALUES (1, 'default', '2', 4, 7261322964042607056, 1767225600, 1767312000, 1767312000, 0, 4, 1767312000, NULL);
INSERT INTO sample_store.onefold_records VALUES (4, 'default', '5', 5, 9004872608318787855, 1767312000, 1767312000, 1767312000, 0, 2, 1767312000, 0.12499999962052694);
INSERT INTO sample_store.onefold_records VALUES (5, 'default', '6', 6, -7788048996892852688, 1767312000, 1767312000, 1767312000, 0, 5, 1767312000, NULL);
INSERT INTO sample_store.onefold_runs VALUES (1, 1767225600, 'sync', '{"new":4,"changed":0,"unchanged":0,"missing":0,"merges":0,"splits":0,"records":4,"clusters":3}', NULL, '\x040000000101010000010102000001020300000103');
INSERT INTO sample_store.onefold_runs VALUES (2, 1767312000, 'sync', '{"new":2,"changed":1,"unchanged":0,"missing":0,"merges":1,"splits":1,"records":6,"clusters":4}', NULL, '\x03010101010404000001020500000105');
INSERT INTO sample_store.onefold_runs VALUES (3, 1798611230, 'override', '{"records":6,"clusters":4}', NULL, NULL);
INSERT INTO sample_store.onefold_versions VALUES (0, 0, 1767225600, '["1","x","p"]');
INSERT INTO sample_store.onefold_versions VALUES (1, 1, 1767225600, '["2","x","q"]');
INSERT INTO sample_store.onefold_versions VALUES (2, 2, 1767225600, '["3","y","r"]');
INSERT INTO sample_store.onefold_versions VALUES (3, 3, 1767225600, '["4","z","s"]');
INSERT INTO sample_store.onefold_versions VALUES (4, 1, 1767312000, '["2","w","q"]');
INSERT INTO sample_store.onefold_versions VALUES (5, 4, 1767312000, '["5","y","s"]');
INSERT INTO sample_store.onefold_versions VALUES (6, 5, 1767312000, '["6","v","t"]');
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
