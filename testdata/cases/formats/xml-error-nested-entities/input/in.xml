<!DOCTYPE r [<!ENTITY e "ee"><!ENTITY f "&e;&e;">]>
<r>&f;</r>