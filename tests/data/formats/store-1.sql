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
    (v.parsed ->> 1) AS name,
    (v.parsed ->> 2) AS postcode,
    (v.parsed ->> 3) AS phone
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
          WHERE ((x.later = c.record) AND (x.earlier = r.record))))));
CREATE VIEW sample_store.history AS
 SELECT r.source AS record_source,
    r.id AS record_id,
    v.version AS record_version,
    to_timestamp((v.since)::double precision) AS valid_from,
    (v.version = r.version) AS is_current,
    (v.parsed ->> 0) AS id,
    (v.parsed ->> 1) AS name,
    (v.parsed ->> 2) AS postcode,
    (v.parsed ->> 3) AS phone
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
CREATE TABLE sample_store.onefold_meta (
    key text NOT NULL,
    value text
);
CREATE TABLE sample_store.onefold_pages (
    page bigint NOT NULL,
    bytes bytea
);
CREATE TABLE sample_store.onefold_snapshots (
    source text NOT NULL,
    taken_at bigint
);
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
    (v.parsed ->> 1) AS name,
    (v.parsed ->> 2) AS postcode,
    (v.parsed ->> 3) AS phone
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
INSERT INTO sample_store.onefold_entities VALUES (2, 2, NULL);
INSERT INTO sample_store.onefold_entities VALUES (1, 0, NULL);
INSERT INTO sample_store.onefold_entities VALUES (3, 4, NULL);
INSERT INTO sample_store.onefold_meta VALUES ('format_version', '1');
INSERT INTO sample_store.onefold_meta VALUES ('state', '{"asked":{"format_version":1,"input":{"format":null,"encoding":null,"delimiter":null,"header_line":null,"date_order":null,"sheet":null,"records":null},"columns":{},"blocking":[],"comparisons":[],"model":{"classes":null,"prior":null,"label_column":null,"labels":null,"seed":1,"sample_pairs":100000,"max_iterations":500},"cluster":{"method":"average","threshold":0.5,"identifiers_separate":true},"merge":{"default":"most_frequent"},"output":{"pairs_floor":-10.0,"format":"parquet","nested":false}},"trained":{"scores":{"model":{"format_version":1,"prior":0.24997675315246326,"classes":{"sister":{"share":0.15554469372348848,"by_chance":false},"look_alike":{"share":0.11113839756182843,"by_chance":true},"neighbour":{"share":0.11110777320099643,"by_chance":false},"unrelated":{"share":0.6222091355136866,"by_chance":true}},"comparisons":[{"name":"name","usual_frequency":0.3333333333333333,"levels":[{"name":"equal","m":0.5988754279652766,"u":0.00005509131739091372,"u_by_class":{"sister":9.680533034780989e-7,"look_alike":0.0004933455677069273,"neighbour":9.99984009350783e-7,"unrelated":9.99999999999981e-16}},{"name":"spelling","m":0.0661921736030897,"u":0.0004109202197394017,"u_by_class":{"sister":0.0019361065478154817,"look_alike":0.0009866798168137146,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"abbreviated","m":0.028368074401324144,"u":0.000821729333482676,"u_by_class":{"sister":0.0038722130956309643,"look_alike":0.0019733596336274292,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"located","m":0.018912049600882767,"u":0.0009723048834806759,"u_by_class":{"sister":0.0048402663695387045,"look_alike":0.0019733596336274292,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"reworded","m":0.007564819840353109,"u":0.0023684023697133996,"u_by_class":{"sister":0.014520799108616114,"look_alike":0.0009866798168137146,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"alias","m":0.028368074401324144,"u":0.0008626468697334012,"u_by_class":{"sister":0.0048402663695387045,"look_alike":0.0009866798168137146,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"acronym","m":0.004728012400220691,"u":0.00026034466974140185,"u_by_class":{"sister":0.0009680532739077411,"look_alike":0.0009866798168137146,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"rebranded","m":0.014184037200662076,"u":0.0016989934434608735,"u_by_class":{"sister":0.0038722130956309643,"look_alike":0.009866798168137148,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"shortened","m":0.04728012400220692,"u":0.006710537880881617,"u_by_class":{"sister":0.029041598217232227,"look_alike":0.019733596336274292,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"contained","m":0.037824099201765535,"u":0.0032473002309276197,"u_by_class":{"sister":0.006776372917354187,"look_alike":0.019733596336274292,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"extended","m":0.037824099201765535,"u":0.020671512743208855,"u_by_class":{"sister":0.1258469256080063,"look_alike":0.009866798168137148,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"extended_rare","m":0.018912049600882767,"u":0.011636979743328864,"u_by_class":{"sister":0.06776372917354187,"look_alike":0.009866798168137148,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"contained_common","m":0.009456024800441384,"u":0.0038100217704311818,"u_by_class":{"sister":0.009680532739077409,"look_alike":0.019733596336274292,"neighbour":0.0009999840002559868,"unrelated":9.99999999999981e-16}},{"name":"mostly_shared","m":0.018912049600882767,"u":0.005613957743408869,"u_by_class":{"sister":0.029041598217232227,"look_alike":0.009866798168137148,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"same_start","m":0.03309608680154485,"u":0.025745238068065335,"u_by_class":{"sister":0.11616639286892891,"look_alike":0.06906758717696002,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"siblings","m":0.009456024800441384,"u":0.06352007151761432,"u_by_class":{"sister":0.3872213095630964,"look_alike":0.029600394504411435,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"overlap","m":0.009456024800441384,"u":0.021617195870093146,"u_by_class":{"sister":0.06776372917354187,"look_alike":0.09866798168137147,"neighbour":0.0009999840002559868,"unrelated":9.99999999999981e-16}},{"name":"numbers_conflict","m":0.00018912049600882766,"u":0.008077178674632493,"u_by_class":{"sister":0.048402663695387045,"look_alike":0.004933399084068574,"neighbour":9.999840002559864e-7,"unrelated":9.99999999999981e-16}},{"name":"faint_overlap","m":0.007564819840353109,"u":0.07092459514875131,"u_by_class":{"sister":0.06776372917354187,"look_alike":0.4933399084068573,"neighbour":0.04999920001279934,"unrelated":9.99999999999981e-16}},{"name":"nothing","m":0.002836807440132415,"u":0.7509749775019134,"u_by_class":{"sister":0.009680532739077409,"look_alike":0.19733596336274292,"neighbour":0.9479848322426754,"unrelated":0.9999999999999809}}]},{"name":"legal_form","levels":[{"name":"exact","m":0.95,"u":0.3166006180425658,"u_by_class":{"sister":0.75,"look_alike":0.6,"neighbour":0.6,"unrelated":0.10702895777522646}},{"name":"other","m":0.05000000000000005,"u":0.6833993819574342,"u_by_class":{"sister":0.24999999999999997,"look_alike":0.4,"neighbour":0.4,"unrelated":0.8929710422247735}}]},{"name":"place","levels":[{"name":"own_address","m":0.03031115445060652,"u":0.005547330705780933,"u_by_class":{"sister":0.025999999999999183,"look_alike":0.000015000075000370977,"neighbour":0.012499999999999822,"unrelated":0.00018105555387911524}},{"name":"shared_address","m":0.0019245177428956516,"u":0.0018475780108618079,"u_by_class":{"sister":0.003999999999999874,"look_alike":0.000015000075000370977,"neighbour":0.009999999999999861,"unrelated":0.00018105555387911524}},{"name":"crowded_address","m":0.0009622588714478258,"u":0.0015364886234148405,"u_by_class":{"sister":0.001999999999999937,"look_alike":0.000015000075000370977,"neighbour":0.009999999999999861,"unrelated":0.00018105555387911524}},{"name":"nearby","m":0.0019245177428956516,"u":0.002301474575472732,"u_by_class":{"sister":0.002999999999999906,"look_alike":0.0005000025000123659,"neighbour":0.014999999999999784,"unrelated":0.00018105555387911524}},{"name":"town","m":0.003367906050067391,"u":0.0010460004140058906,"u_by_class":{"sister":0.003499999999999891,"look_alike":0.002000010000049463,"neighbour":0.0014999999999999783,"unrelated":0.00018105555387911524}},{"name":"other","m":0.009622588714478261,"u":0.0072860695027041344,"u_by_class":{"sister":0.011499999999999639,"look_alike":0.047450237251173505,"neighbour":0.0009999999999999857,"unrelated":0.00018105555387911524}},{"name":"rare_postcode","m":0.2662776105210326,"u":0.05950270429499006,"u_by_class":{"sister":0.23750000000002414,"look_alike":0.001900009500315925,"neighbour":0.1900000000000115,"unrelated":0.0019916110926702676}},{"name":"common_postcode","m":0.4113656675439457,"u":0.14345091573291258,"u_by_class":{"sister":0.3989999999999873,"look_alike":0.0190000950004699,"neighbour":0.7124999999999899,"unrelated":0.00018105555387911524}},{"name":"town_alone","m":0.09141459278754346,"u":0.02227925208336783,"u_by_class":{"sister":0.09499999999999699,"look_alike":0.03800019000093979,"neighbour":0.028499999999999595,"unrelated":0.00018105555387911524}},{"name":"other_area","m":0.18282918557508693,"u":0.7552021860564891,"u_by_class":{"sister":0.2184999999999931,"look_alike":0.891104455522038,"neighbour":0.018999999999999732,"unrelated":0.9965599444762968}}]},{"name":"contact","levels":[{"name":"own","m":0.6,"u":0.058189740722313324,"u_by_class":{"sister":0.35,"look_alike":0.00030012004801920777,"neighbour":0.029999999999999995,"unrelated":0.000614760922038923}},{"name":"own_domain","m":0.17,"u":0.03263588119977013,"u_by_class":{"sister":0.2,"look_alike":0.00030012004801920777,"neighbour":0.01,"unrelated":0.000614760922038923}},{"name":"shared","m":0.04999999999999999,"u":0.03427013729990828,"u_by_class":{"sister":0.1,"look_alike":0.00500200080032013,"neighbour":0.16,"unrelated":0.000614760922038923}},{"name":"other","m":0.11999999999999998,"u":0.35302155172779465,"u_by_class":{"sister":0.2,"look_alike":0.4001600640256103,"neighbour":0.35,"unrelated":0.38339479519496034}},{"name":"other_domain","m":0.059999999999999984,"u":0.5218826890502136,"u_by_class":{"sister":0.15,"look_alike":0.5942376950780311,"neighbour":0.45,"unrelated":0.614760922038923}}]}],"config":{"format_version":1,"input":{"format":null,"encoding":null,"delimiter":null,"header_line":null,"date_order":null,"sheet":null,"records":null},"columns":{"name":"organisation_name","postcode":"postcode","phone":"phone"},"blocking":[{"rule":"canopies","column":"name","eps":0.3,"min_samples":2,"max_features":null,"max_values":30,"max_size":200},{"rule":"neighbours","column":"name","count":10,"min_similarity":0.2,"max_size":200},{"rule":"key","columns":[{"column":"name","prefix":5}],"max_size":60,"oversize":"split"},{"rule":"key","columns":["postcode"],"max_size":60,"oversize":"split"},{"rule":"key","columns":["phone"],"max_size":60,"oversize":"split"}],"comparisons":[{"name":null,"columns":["name"],"preset":"organisation_name","term_frequency":true},{"name":"legal_form","columns":["name"],"preset":"legal_form"},{"name":"place","columns":["postcode"],"preset":"place"},{"name":"contact","columns":["phone"],"preset":"contact"}],"model":{"classes":["sister","look_alike","neighbour"],"prior":null,"label_column":null,"labels":null,"seed":1,"sample_pairs":100000,"max_iterations":500},"cluster":{"method":"average","threshold":0.5,"identifiers_separate":true},"merge":{"default":"most_frequent"},"output":{"pairs_floor":-10.0,"format":"parquet","nested":false}}},"em":{"converged":true,"iterations":3,"changes":[1.1420446062542169,0.0002861802548819181,1.2462950960134833e-7],"levels_never_seen":["name.spelling","name.abbreviated","name.located","name.reworded","name.alias","name.acronym","name.rebranded","name.shortened","name.contained","name.extended","name.extended_rare","name.contained_common","name.mostly_shared","name.same_start","name.siblings","name.overlap","name.numbers_conflict","name.faint_overlap","legal_form.other","place.own_address","place.shared_address","place.crowded_address","place.nearby","place.town","place.other","place.common_postcode","place.town_alone","contact.own","contact.own_domain","contact.shared","contact.other_domain"]},"histogram":[0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,0,1,0,0,0,0,0,0,0,0,0,0,0,0],"floor":0.05,"key":0},"records":5,"arrivals":1,"gauges":{"a usable `name`":1.0,"a usable `postcode`":1.0,"a usable `phone`":0.5,"a common word in `name`":0.0}},"schema":{"headings":[{"name":"id","path":["id"],"is_filled":true},{"name":"name","path":["name"],"is_filled":true},{"name":"postcode","path":["postcode"],"is_filled":true},{"name":"phone","path":["phone"],"is_filled":true}]},"id_columns":{"default":["id"]},"date_order":null,"next_record":5,"next_version":6,"last_cluster_id":3,"records":5,"clusters":3,"obeyed":[[0,4,false]]}');
INSERT INTO sample_store.onefold_pages VALUES (21474836480, '\x03000000ae4565084adc962e6510cae60400000096ee5c7acc3b2ac07e4a59dd1c135cdd030000007d810a06342feb2e3dfd15f9040000007d810a06342feb2e34e107c93dfd15f9');
INSERT INTO sample_store.onefold_pages VALUES (25769803776, '\x04000000ae456508063f1940a192c95dd379a504040000001c135cdd063f1940236516db6f6f916f050000003dfd15f9ffaf3b40bc794c445eda036bbc61eaee0d000000ae45650874b2b34005c8e03ae6f134c9b9d793aea5264a07f2cb388526fe5edd0a8dea3f12b2a277ea20e609cf7cd7d66e8246f20c0000001c135cdd9e55ab40a4f45606785e7171bd8ba7382da9e4b1ce1ad0ca251bc4f9780fde94f9eab609c63de31dc2fdc2860f0000003dfd15f9f159c340f956d8e098bf69b53a9f4aaf9902b392dd6f99889fc74426414e5da09ca19e9ffac444dd3f3b228dab11ab382052f50fee7d1074');
INSERT INTO sample_store.onefold_pages VALUES (4294967296, '\x00000000000000000300000000000000010000000000000000000000000000000200000000000000000000000000000001000000000000000000000000000000130000000000000003000000000000000100000000000000000000000000000020000000000000000300000000000000010000000000000000000000000000000000000002000000000000000000000001000000000000000000000000000000010000000200000000000000000000000100000000000000000000000000000001000000030000000000000000000000010000000000000000000000000000000100000004000000000000000000000001000000000000000000000000000000');
INSERT INTO sample_store.onefold_pages VALUES (12884901888, '\x8b8979b64a68443f7fcd206b6f6f72620000000002000000a89ddfd2b213afb51b266d2065666163000000000400000080cd9eb59b24ea30615b61742072726f0000000003000000fbaf6607822952f3615b61742072726f0000000003000000');
INSERT INTO sample_store.onefold_pages VALUES (17179869184, '\x020000000300000053a89241');
INSERT INTO sample_store.onefold_pages VALUES (0, '\x4152524f57310000ffffffff1001000004000000f2ffffff140000000400010000000a000b0008000a000400f8ffffff0c000000080008000000040005000000a40000007c000000540000002c000000040000005cffffff18000000100000000800000001180000000000005cffffff010000003400000080ffffff180000001000000008000000011800000000000080ffffff0100000033000000a4ffffff1800000010000000080000000118000000000000a4ffffff0100000032000000c8ffffff1800000010000000080000000118000000000000c8ffffff0100000031000000ecffffff2c00000020000000180000000118000010001200040010001100080000000c0000000000fcffffff04000400010000003000000000000000ffffffff6801000004000000f2ffffff140000000400030000000a000b0008000a000400eefffffff4000000480000001400000000000e00100000000400080000000c000500000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000a0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000050000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000ffffffff0000000004000000ecffffff400000003800000014000000040000000c0012001000040008000c00010000002001000000000000700100000000000000000000000000000000000000000000f8ffffff0c000000080008000000040005000000a40000007c000000540000002c000000040000005cffffff18000000100000000800000001180000000000005cffffff010000003400000080ffffff180000001000000008000000011800000000000080ffffff0100000033000000a4ffffff1800000010000000080000000118000000000000a4ffffff0100000032000000c8ffffff1800000010000000080000000118000000000000c8ffffff0100000031000000ecffffff2c00000020000000180000000118000010001200040010001100080000000c0000000000fcffffff04000400010000003000360100004152524f5731');
INSERT INTO sample_store.onefold_pages VALUES (25769803777, '\x0500000018bf1388ffaf3b40a192c95d09e615f9d379a5041100000018bf13884bd7d14031e3ae36a7292ddf05c8e03ae6f134c92b44c9a1b9d793aea5264a07f2cb388526fe5edd12b2a27798878510ea20e609cf7cd7d66e8246f2e117f944');
INSERT INTO sample_store.onefold_pages VALUES (21474836481, '\x030000004adc962e18bf13886510cae6');
INSERT INTO sample_store.onefold_pages VALUES (8589934592, '\x000000000100000001000000010000000100000001000000020000000300000002000000030000000200000002000000050000000400000003000000');
INSERT INTO sample_store.onefold_pages VALUES (12884901889, '\x9b6cc736e7dbd56befe5206b6f6f72620000000002000000');
INSERT INTO sample_store.onefold_records VALUES (0, 'default', '1', 0, -5230504429453512324, 1767225600, 1767312000, 1767225600, 0, 1, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (1, 'default', '2', 1, 6606301076188968222, 1767225600, 1767312000, 1767225600, 0, 1, 1767225600, NULL);
INSERT INTO sample_store.onefold_records VALUES (2, 'default', '3', 2, -7449207134329507268, 1767225600, 1767312000, 1767225600, 0, 2, 1767225600, 0.9999969698806116);
INSERT INTO sample_store.onefold_records VALUES (3, 'default', '4', 3, -8745242768540238437, 1767225600, 1767312000, 1767225600, 0, 2, 1767225600, 0.9999969698806116);
INSERT INTO sample_store.onefold_records VALUES (4, 'default', '5', 5, 2210772851119414078, 1767225600, 1767312000, 1767312000, 0, 3, 1767225600, NULL);
INSERT INTO sample_store.onefold_verdicts VALUES (1, 0, 4, 0, 'Ann', 1767312000);
INSERT INTO sample_store.onefold_versions VALUES (0, 0, 1767225600, '["1","Café Müller Limited","LS11 5DD","0113 496 0101"]');
INSERT INTO sample_store.onefold_versions VALUES (1, 1, 1767225600, '["2","CAFE MULLER LTD","ls115dd","+44 113 496 0101"]');
INSERT INTO sample_store.onefold_versions VALUES (2, 2, 1767225600, '["3","Orr, Tapley & Sons","TR1 2HB","01632 960222"]');
INSERT INTO sample_store.onefold_versions VALUES (3, 3, 1767225600, '["4","Orr Tapley and Sons Ltd","TR1 2HB",null]');
INSERT INTO sample_store.onefold_versions VALUES (4, 4, 1767225600, '["5","Brook Dental","HU9 1AA",null]');
INSERT INTO sample_store.onefold_versions VALUES (5, 4, 1767312000, '["5","Brook Dental Care","HU9 1AA",null]');
ALTER TABLE ONLY sample_store.onefold_doubts
    ADD CONSTRAINT onefold_doubts_pkey PRIMARY KEY (clusters);
ALTER TABLE ONLY sample_store.onefold_entities
    ADD CONSTRAINT onefold_entities_pkey PRIMARY KEY (cluster_id);
ALTER TABLE ONLY sample_store.onefold_events
    ADD CONSTRAINT onefold_events_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_meta
    ADD CONSTRAINT onefold_meta_pkey PRIMARY KEY (key);
ALTER TABLE ONLY sample_store.onefold_pages
    ADD CONSTRAINT onefold_pages_pkey PRIMARY KEY (page);
ALTER TABLE ONLY sample_store.onefold_records
    ADD CONSTRAINT onefold_records_pkey PRIMARY KEY (record);
ALTER TABLE ONLY sample_store.onefold_snapshots
    ADD CONSTRAINT onefold_snapshots_pkey PRIMARY KEY (source);
ALTER TABLE ONLY sample_store.onefold_verdicts
    ADD CONSTRAINT onefold_verdicts_pkey PRIMARY KEY (number);
ALTER TABLE ONLY sample_store.onefold_versions
    ADD CONSTRAINT onefold_versions_pkey PRIMARY KEY (version);
CREATE INDEX onefold_doubts_by_record ON sample_store.onefold_doubts USING btree (later);
CREATE INDEX onefold_entities_by_successor ON sample_store.onefold_entities USING btree (successor) WHERE (successor IS NOT NULL);
CREATE INDEX onefold_records_by_cluster ON sample_store.onefold_records USING btree (cluster_id);
CREATE INDEX onefold_records_by_id ON sample_store.onefold_records USING hash (id);
CREATE INDEX onefold_verdicts_by_record ON sample_store.onefold_verdicts USING btree (later);
CREATE INDEX onefold_versions_by_record ON sample_store.onefold_versions USING btree (record);
