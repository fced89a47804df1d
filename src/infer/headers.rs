//! What a column's name says of it, in the languages that registries are mostly kept in.

use crate::config::Kind;
use crate::field::clean::fold::fold;

/// A column's name as folded words: `contactPoint_postalCode` is `contact point postal code`.
pub(super) struct Header(Vec<String>);

impl Header {
    pub fn new(name: &str) -> Self {
        let mut spaced = String::new();
        for c in name.chars() {
            let starts_word = |last: char| {
                last.is_lowercase() && c.is_uppercase() || last.is_alphabetic() && c.is_numeric()
            };
            spaced.extend(spaced.chars().next_back().is_some_and(starts_word).then_some(' '));
            spaced.push(c);
        }
        Self(fold(&spaced).split(' ').map(String::from).collect())
    }

    /// Whether a word, or two or three closed up, is among the space-separated `known`.
    fn has(&self, known: &str) -> bool {
        let mut runs = (1..=3).flat_map(|length| self.0.windows(length)).map(<[String]>::concat);
        runs.any(|run| known.split_whitespace().any(|word| word == run))
    }

    fn ends_with(&self, known: &str) -> bool {
        self.0.last().is_some_and(|last| known.split_whitespace().any(|word| word == last))
    }

    /// All words but the last, which the parts of a flattened struct share.
    pub fn parent(&self) -> &[String] {
        &self.0[..self.0.len() - 1]
    }

    /// The kind that the name suggests. The values have yet to bear it out.
    pub fn kind(&self) -> Option<Kind> {
        let by_word = [
            (Kind::Postcode, POSTCODE),
            (Kind::Phone, PHONE),
            (Kind::Date, BIRTH_DATE),
            (Kind::GivenName, GIVEN_NAME),
            (Kind::FamilyName, FAMILY_NAME),
            (Kind::Town, TOWN),
        ];
        Some(match by_word.into_iter().find(|(_, known)| self.has(known)) {
            Some((kind, _)) => kind,
            None if self.ends_with("scheme") => Kind::IdentifierScheme,
            None if self.is_wide_area() || self.ends_with("type status category class") => Kind::Text,
            None if self.has(STREET) && !self.ends_with("id") => Kind::Street,
            None if self.has(DATE) => Kind::Date,
            None if self.is_official_number() || self.ends_with(CODE) => Kind::Identifier,
            None if self.has(AMOUNT) => Kind::Number,
            None if self.has(CONTACT) || self.has(PERSON) => Kind::PersonName,
            None if self.has(ORGANISATION) && (self.is_name() || self.ends_with(ORGANISATION)) => {
                Kind::OrganisationName
            }
            None => return None,
        })
    }

    pub fn is_name(&self) -> bool {
        self.has(NAME)
    }

    pub fn is_title(&self) -> bool {
        self.is_name() && !self.is_wide_area() || self.has("title titel titre titulo titolo product item")
    }

    pub fn is_birth(&self) -> bool {
        self.has(BIRTH_DATE) || self.has("birth born")
    }

    pub fn is_wide_area(&self) -> bool {
        self.has("country region state county province nuts land pays pais paese bundesland provincia kraj")
    }

    pub fn is_official_number(&self) -> bool {
        self.has(OFFICIAL_NUMBER) || self.has("identifier identifiers") && self.ends_with("id identifier")
    }

    /// Whether the column tells when or how a record was stored, rather than what it is about.
    pub fn is_bookkeeping(&self) -> bool {
        self.has("created updated modified timestamp loaded ingested imported scraped row index uuid guid ocid release partyid fax")
    }

    /// Whether the column is about someone beside the record's own subject.
    pub fn is_about_another(&self) -> bool {
        self.has(CONTACT) || self.has("parent owner agent auditor spouse father mother")
    }

    /// Whether a column of names names places of business, rather than the firms behind them.
    pub fn is_site(&self) -> bool {
        self.has("site branch store shop outlet facility venue premises restaurant school filiale standort")
    }

    pub fn is_another_name(&self) -> bool {
        self.has("legalname trading tradename dba aka alias aliases former previous alternative alternate othername")
    }
}

const NAME: &str = "name names nom nombre nome naam namn navn nimi nazwa nazev nev denumire \
    denomination denominazione bezeichnung naimenovanie nazvanie 名称 名前";
const ORGANISATION: &str = "company organisation organization org business firm employer supplier \
    vendor buyer contractor entity party institution agency charity site facility school hospital \
    store shop branch outlet venue restaurant legal trading dba firma firmenname unternehmen lieferant entreprise societe \
    fournisseur raisonsociale empresa proveedor razonsocial razaosocial fornecedor ragionesociale \
    azienda bedrijf bedrijfsnaam foretag 会社名 企業名 公司名称 企业名称";
const CONTACT: &str = "contact director manager officer responsible ceo representative \
    ansprechpartner kontakt contacto contato";
const PERSON: &str = "person fullname patient employee author authors";
const GIVEN_NAME: &str = "firstname givenname givennames forename forenames fname middlename \
    vorname prenom voornaam fornamn imie";
const FAMILY_NAME: &str = "lastname familyname surname lname nachname familienname apellido \
    apellidos cognome sobrenome achternaam efternamn nazwisko";
const STREET: &str = "street address addr strasse adresse anschrift rue voie direccion domicilio \
    calle indirizzo endereco morada adres adresa adress straat ulica ulice housenumber hausnummer \
    住所 所在地 地址";
const POSTCODE: &str = "postcode postalcode postal zip zipcode plz postleitzahl cp cap cep psc \
    postnummer postnr pincode eircode pocztowy 郵便番号 邮编";
const TOWN: &str = "city town locality suburb municipality village birthplace placeofbirth ort \
    stadt gemeinde ville commune ciudad municipio localidad cidade citta comune plaats woonplaats \
    miasto mesto obec gorod";
const PHONE: &str = "phone telephone tel mobile cell telefon telefono telefone telefoon 電話 電話番号";
const BIRTH_DATE: &str = "dob dateofbirth birthdate birthday geburtsdatum naissance nacimiento";
const DATE: &str = "date datum fecha born founded incorporated";
const AMOUNT: &str = "price amount cost value total weight age employees revenue preis prix precio";
const CODE: &str = "id number no nr num code key ref nummer numero codigo";
const OFFICIAL_NUMBER: &str = "vat taxid taxnumber tin ein abn acn nzbn duns uei lei crn cik npi \
    companynumber companyno registration regno orgnr orgnumber organisationnumber businessnumber \
    charitynumber siren siret tva cnpj cpf nif cif rfc ruc rut cuit nit nip regon krs kvk btw ico \
    cui cvr ustid piva partitaiva codicefiscale inn ogrn gstin ssn socsec socialsecurity \
    nationalid passport nhs isbn ean upc gtin doi 法人番号";
