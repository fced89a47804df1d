//! How PostgreSQL is reached: TLS, lists of hosts, the PG* variables and the password file.

use super::warehouse::run;
use super::*;

/// The server that `tests/with-postgres` starts.
struct Server {
    site: Site,
    port: String,
    /// The folder of its socket and its certificates.
    home: String,
}

impl Server {
    fn new() -> Self {
        let port = server().unwrap().split([':', '/']).nth(5).unwrap().into();
        Self {
            site: Site::with("f.csv", ""),
            port,
            home: std::env::var("ONEFOLD_TEST_CERTIFICATES").unwrap(),
        }
    }

    /// The one beside it, whose certificate is made as in PostgreSQL's manual.
    fn with_old_certificate() -> Self {
        Self { port: std::env::var("ONEFOLD_TEST_SECOND_PORT").unwrap(), ..Self::new() }
    }

    fn file(&self, name: &str) -> String {
        format!("{}/{name}", self.home)
    }

    /// Whether the connection is encrypted, or else the error.
    fn reach(&self, url: &str, variables: &[(&str, &str)]) -> String {
        let usual = [
            ("PGHOST", "127.0.0.1"),
            ("PGPORT", &self.port),
            ("PGDATABASE", "postgres"),
            ("PGUSER", "tester"),
            ("PGPASSWORD", "sesame/:@"),
        ];
        let query = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()";
        match run(
            &self.site,
            &["dedupe -o out", url, "--query", query],
            &[&usual, variables].concat(),
        ) {
            (0, _) => texts(&self.site.table("deduplicated"), "ssl").remove(0),
            (_, message) => message,
        }
    }
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn each_sslmode_encrypts_and_checks_as_in_libpq() {
    let server = Server::new();
    let [root, stranger] = ["root.crt", "stranger.crt"].map(|name| server.file(name));
    let root = [("PGSSLROOTCERT", &*root)];
    let stranger = [("PGSSLROOTCERT", &*stranger)];
    for (url, variables, expected) in [
        ("postgres://", &[][..], "true"),
        ("postgres://?sslmode=disable", &[("PGSSLMODE", "require")], "false"),
        ("postgres://?sslmode=disable&ssl=true", &[], "true"),
        ("postgres://?ssl=true", &[("PGSSLMODE", "disable")], "true"),
        ("postgres://?sslmode=require", &[("PGHOST", &server.home)], "false"),
        ("postgres://?sslmode=verify-ca", &root, "true"),
        ("postgres://localhost?sslmode=verify-full", &root, "true"),
        ("postgres://?sslmode=verify-full", &root, "not valid for name"),
        ("postgres://?sslmode=require", &stranger, "UnknownIssuer"),
        ("postgres://?sslmode=verify-ca", &[], "UnknownIssuer"),
        ("postgres://?sslrootcert=system", &[], "UnknownIssuer"),
        ("postgres://?sslmode=prefer", &stranger, "false"),
        ("postgres://?sslmode=allow", &[], "false"),
        ("postgres://tester:sesame@", &[], "password authentication failed"),
    ] {
        assert_has(&server.reach(url, variables), &[expected]);
    }
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn a_login_that_is_refused_one_way_is_tried_the_other() {
    let server = Server::new();
    server.site.sql("CREATE ROLE certified LOGIN; CREATE ROLE unencrypted LOGIN");
    let [certificate, key] = ["client.crt", "client.key"].map(|name| server.file(name));
    let credentials = [("PGSSLCERT", &*certificate), ("PGSSLKEY", &*key)];
    assert_eq!(server.reach("postgres://certified@", &credentials), "true");
    assert_eq!(server.reach("postgres://certified@?sslmode=allow", &credentials), "true");
    assert_eq!(server.reach("postgres://unencrypted@", &[]), "false");
    assert_has(
        &server.reach("postgres://unencrypted@?sslmode=require", &[]),
        &["rejects connection"],
    );
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn every_host_on_the_network_gets_the_tls_that_was_asked_for() {
    let server = Server::new();
    for (url, host) in [
        ("postgres://?hostaddr=127.0.0.1&sslmode=require", ""),
        ("postgres://?hostaddr=127.0.0.1&sslmode=require", &server.home),
        ("postgres://?sslmode=require", &format!("{},127.0.0.1", server.file("absent"))),
    ] {
        assert_eq!(server.reach(url, &[("PGHOST", host)]), "true", "{url} {host}");
    }
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn the_certificate_of_postgresqls_manual_is_accepted_and_checked() {
    let server = Server::with_old_certificate();
    for (url, root, expected) in [
        ("postgres://?sslmode=require", "", "true"),
        ("postgres://localhost?sslmode=verify-full", &server.file("root.crt"), "true"),
        ("postgres://?sslmode=verify-full", &server.file("root.crt"), "NotValidForName"),
        ("postgres://?sslmode=verify-ca", &server.file("stranger.crt"), "UnknownIssuer"),
        ("postgres://?sslmode=verify-ca", &server.file("impostor.crt"), "UnknownIssuer"),
    ] {
        assert_has(&server.reach(url, &[("PGSSLROOTCERT", root)]), &[expected]);
    }
}

#[test]
#[ignore = "needs tests/with-postgres"]
fn libpqs_other_settings_and_the_password_file_work_with_lists_of_hosts() {
    let server = Server::new();
    let settings =
        "gssencmode=disable&client_encoding=LATIN1&keepalives_count=3&tcp_user_timeout=9000";
    assert_eq!(server.reach(&format!("postgres://?{settings}"), &[]), "true");
    for (kind, expected) in
        [("primary", "true"), ("prefer-standby", "true"), ("standby", "target_session_attrs asks")]
    {
        assert_has(
            &server.reach(&format!("postgres://?target_session_attrs={kind}"), &[]),
            &[expected],
        );
    }
    let lines = format!("*:1:*:*:wrong\n127.0.0.1:{}:*:tester:sesame/\\:@\n", server.port);
    std::fs::write(server.site.path(".pgpass"), lines).unwrap();
    for hosts in [String::new(), format!("%2Fabsent:1,127.0.0.1:{}", server.port)] {
        assert_eq!(server.reach(&format!("postgres://{hosts}"), &[("PGPASSWORD", "")]), "true");
    }
}

#[test]
fn no_complaint_quotes_a_password() {
    let site = Site::with("f.csv", FIRMS);
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("postgres://ann:sesame@{}/shop", listener.local_addr().unwrap());
    std::thread::spawn(move || drop(listener.accept()));
    for (command, status) in [
        ("status", 2),
        ("dedupe f.csv -o", 2),
        ("dedupe f.csv -o out -c", 2),
        ("sync f.csv --store", 1),
    ] {
        assert_eq!(run(&site, &[command, &url], &[]).0, status, "{command}");
    }
    for command in [
        "dedupe f.csv --to",
        "sync f.csv --store s.db --to",
        "status --store",
        "dedupe -o out",
        "status",
    ] {
        assert_eq!(run(&site, &[command, "host=h password = sesame"], &[]).0, 2, "{command}");
    }
}
