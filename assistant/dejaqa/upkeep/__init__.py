"""Looking after a store, and what chat front ends keep in it."""
