// An id with a # was cut short on its way to the server, so ask again with the whole of it.
if (location.href.includes("#")) location.replace(location.href.replaceAll("#", "%23"));
