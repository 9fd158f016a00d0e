- when: [psql, pgcli, cockroach, supabase]
  patterns:
    - says: done
      kind: table
      line: '^(?:DROP TABLE|TRUNCATE(?: TABLE)?|(?:DELETE|UPDATE) [1-9]\d*)$'
      unless: '^(?:psql:\S+ )?ERROR|^ROLLBACK'
      example: DELETE 4182
    - says: done
      kind: database
      line: '^DROP (?:DATABASE|SCHEMA)$'
      unless: '^(?:psql:\S+ )?ERROR|^ROLLBACK'
      example: DROP DATABASE
    - says: gone
      kind: table
      line: '(?:^|:  )(?:truncate|drop) cascades to table "?(?<name>[^"]+)"?$'
      example: 'NOTICE:  truncate cascades to table "orders"'

- when: [psql, pgcli, dropdb]
  patterns:
    - says: spared
      line: '(?:ERROR|NOTICE): +(?:table|relation|database|schema) "(?<name>[^"]+)" (?:does not exist|is being accessed)'
      example: 'NOTICE:  table "drafts" does not exist, skipping'

- when: [mysql, mariadb, mysqladmin]
  patterns:
    - says: done
      line: '^Query OK, \d+ rows? affected'
      unless: '^ERROR'
      example: Query OK, 12 rows affected (0.04 sec)
    - says: gone
      kind: database
      line: '^Database "(?<name>[^"]+)" dropped'
      example: Database "shop" dropped

- when: [mongo, mongosh]
  patterns:
    - says: gone
      kind: database
      line: '\bdropped"? ?: [''"](?<name>[^''"]+)[''"]'
      example: "{ ok: 1, dropped: 'shop' }"

- when: [rails, rake]
  patterns:
    - says: gone
      kind: database
      line: '^Dropped database ''(?<name>[^'']+)'''
      example: Dropped database 'shop_production'

- when: [prisma]
  patterns:
    - says: begun
      kind: database
      line: '^Datasource "\w+": \w+ database "(?<name>[^"]+)".* at "(?<id>[^"]+)"'
      example: 'Datasource "db": PostgreSQL database "shop", schema "public" at "db.internal:5432"'
    - says: done
      kind: database
      line: '^Database reset successful|was successfully reset'
      example: Database reset successful
