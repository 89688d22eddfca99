<?xml version="1.0" encoding="ISO-8859-1"?><r>
<p><a>Zoë</a></p>
</r>