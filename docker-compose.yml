# The kg_memory server and its Neo4j. See docs/server.md, and docs/neo4j.md for Neo4j alone.
services:
  server:
    build: .
    restart: unless-stopped
    depends_on:
      neo4j:
        condition: service_healthy
    ports:
      - "127.0.0.1:8765:8765"
    environment:
      KG_MEMORY_NEO4J_URI: bolt://neo4j:7687
      KG_MEMORY_NEO4J_PASSWORD: "${KG_MEMORY_NEO4J_PASSWORD:?set it to a password of 8 or more characters}"
      KG_MEMORY_ALLOW_HOST: "server ${KG_MEMORY_ALLOW_HOST:-}" # other containers call it by the service's name
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 40s # it gives the requests under way 30

  neo4j:
    image: neo4j:5.26-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474" # Neo4j Browser
      - "127.0.0.1:7687:7687" # Bolt
    environment:
      NEO4J_AUTH: "neo4j/${KG_MEMORY_NEO4J_PASSWORD:?set it to a password of 8 or more characters}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: ["CMD-SHELL", 'cypher-shell -u neo4j -p "$${NEO4J_AUTH#neo4j/}" "RETURN 1"']
      interval: 10s
      timeout: 10s
      retries: 12
      start_period: 20s

volumes:
  neo4j-data:
