// A browser does not send the part of a URL after "#", so the server saw only the start of an id
// that contains one. This loads the page again with the "#" escaped.
if (location.href.includes("#")) location.replace(location.href.replaceAll("#", "%23"));
