nodeledger_layer(base)
