<tour><stage number="1"><start><town>Lille</town></start></stage></tour>
