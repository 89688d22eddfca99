<?xml version="1.0" encoding="utf-16"?><r>
<p><a>Zoë</a></p>
</r>