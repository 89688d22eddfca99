<!DOCTYPE r [<!ENTITY e SYSTEM "other.txt">]>
<r><p><a>&e;</a></p></r>