<!DOCTYPE r SYSTEM "r.dtd">
<r>
<p><a>Zo&#235;</a></p>
</r>