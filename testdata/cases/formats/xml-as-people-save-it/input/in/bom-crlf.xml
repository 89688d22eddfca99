<r>
<p><a>Zoë</a></p>
</r>