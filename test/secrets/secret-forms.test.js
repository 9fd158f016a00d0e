// Each kind of place in which a credential stands, with values of several shapes. `§` is the value.
import {createHash} from 'node:crypto';
import {describe, expect, test} from 'vitest';
import {findSecrets, secretsIn} from '../../source/secrets/find.ts';
import {createMasker} from '../../source/secrets/mask.ts';
import {shellWord} from '../../source/util/text.ts';

const values = ['q7Zr2LmX9vKd4TnB8wYc', 'c41f09be77d2a6035e98b1d4', 'hWqZrLmXvKdTnBwYcHsF'];
const chosen = ['Plum7tree!x', 'hunter2024'];
const {mask} = createMasker([]);
const lines = text => text.trim().split('\n').map(line => line.trim().replaceAll('⏎', '\n').replaceAll('⇥', '\t').replaceAll('␛', '\x1B'));

const passwords = lines(String.raw`
  ORDERS_PASSWORD_STAGING=§
  password_replica_eu: §
  spring.datasource.password=§
  dbPasswordOld = "§"
  SSHPASS=§ sshpass -e ssh box
  java -Dapp.db.password=§ -jar a.jar
  password: str = "§"
  - **Password:** §
  password: |⏎  §⏎
  ENV ADMIN_PASSWORD §
  setenv DB_PASS §
  set -gx DB_PASSWORD §
  git config --global sendemail.smtpPass §
  requirepass §
  keytool -list -storepass § -keystore a.jks
  gh secret set DB_PASSWORD --body "§"
  aws ssm put-parameter --name /prod/db/password --type SecureString --value §
  {"Name": "/prod/db/password",⏎ "Type": "SecureString",⏎ "Value": "§"}
  variable "db_password" {⏎  type = string⏎  default = "§"⏎}
  <add key="SmtpPassword" value="§" />
  <key>Password</key>⏎<string>§</string>
  <property name="connection.password">§</property>
  <db:password><![CDATA[§]]></db:password>
  props.put("mail.password", "§");
  | DB_PASSWORD | § |
  DB_PASSWORD,§
  password            §⏎username            app
  DB_PASSWORD⇥§
  id | login | password⏎---+-------+---------⏎ 1 | ana | §⏎(1 row)
  user,password,role⏎ana,§,admin
  machine ftp.example.net⏎  login bo⏎  password §
  mariadb-dump --single-transaction -u app -p§ shop
  test: ["CMD", "mysqladmin", "ping", "-p§"]
  mysqladmin -u root password '§'
  ssh box "redis-cli -n 2 -a '§' flushdb"
  redis-cli AUTH §
  mongorestore --drop -u app -p '§'
  sqlcmd -S db -U sa -P '§' -Q "select 1"
  sshpass -p '§' ssh -p 2222 root@box
  ldapdelete -x -D "cn=admin,dc=a" -w § "ou=b"
  smbclient //nas/share -U 'CORP\bo%§' -c 'del *'
  htpasswd -bc /etc/nginx/users bo §
  htpasswd -nb bo §
  rabbitmqctl add_user bo §
  az login --service-principal -u app -p § --tenant t
  curl -su bo:§ https://a.example.net
  lftp -u bo,§ ftp.example.net
  expdp hr/§@//db:1521/orcl schemas=hr
  openssl pkcs12 -in a.p12 -passin pass:§
  unzip -P § a.zip
  net user bo § /add
  ALTER ROLE app WITH PASSWORD '§';
  create user a identified with mysql_native_password by '§';
  echo "*:5432:*:app:§" >> ~/.pgpass
  app:§@tcp(10.0.0.4:3306)/shop
  jdbc:oracle:thin:hr/§@db:1521:orcl
  jdbc:sqlserver://db;user=sa;password=§;encrypt=true
  Driver={x};Uid=sa;Pwd=§;
  host=db user=app password=§ dbname=shop
  echo § | sudo -kS true
  printf '%s\n' '§' | docker login -u bo --password-stdin
  echo "bo:§" | sudo chpasswd
  echo -e "§\n§" | passwd bo
  sudo -S reboot <<< '§'
  kinit bo <<EOF⏎§⏎EOF
  mount -t cifs //nas/a /mnt -o username=bo,password=§,vers=3.0
  az keyvault secret set -n sql-password --value §
  - value: §⏎  name: CACHE_PASSWORD
  <Parameter Name="DbPassword">⏎  <Value>§</Value>
  ldapadd -xw § -f a.ldif
  session.get(url, auth=("bo", "§"))
  DriverManager.getConnection(url, "app", "§");
  printf "%s:%s\n" bo '§' | chpasswd
  (echo '§'; echo '§') | smbpasswd -s -a bo
  ssh box "echo § | sudo -p '' -S true"
  expect "assword:"; send "§\r"
  A new password is generated for root@localhost: §
  mongo shop -u app -p§
  <td>DB_PASSWORD</td><td>§</td>
  │ DB_PASSWORD │ shared │ § │
  DB_PASSWORD⏎§
  the password to the replica, if you need it, is §
  My sudo password's §, go ahead.
  I changed the admin password on the staging box to §.
  Use § as the root password.
  You can log in with admin / §
  Here is the password:⏎§
  export PGPASSWORD=§;dropdb shop
  cd /srv && export DB_PASSWORD=§&&rm -rf data
  PGPASSWORD=§;dropdb shop
  ssh box "export DB_PASSWORD=§|tee log"
  Bash(mysql -uroot -p§:*)
  ssh db 'PGPASSWORD='"'"'§'"'"' dropdb shop'
  ssh db 'echo '\''§'\'' | sudo -S rm -rf /srv'
  ssh a "ssh b \"mysql -p\\\"§\\\" shop\""
  SET PASSWORD FOR 'app'@'%' = '§';
  {"Name":"/prod/db/password","Type":"SecureString","Value":"§"}
  const login = process.env.DB_PASSWORD || "§";
  source.setPassword("§");
  ~ password = "old" -> "§"
  INSERT INTO users (id, password, name) VALUES (1, NULL, 'a, b'), (2, '§', 'bo');
  pymysql.connect('db', 'root', '§')
  curl -d 'user=bo&pwd=§' https://a.example.net
  db.createUser({user: "bo", pwd: "§"})
  Passwort: §
  "app" "§"⏎"reports" ""
  echo § > /run/secrets/db
  printf %s '§' | sudo tee .vault_pass
  cat > db_password.txt <<EOF⏎§⏎EOF
  apiVersion: v1⏎data:⏎  username: YWRtaW4x⏎  db: §⏎kind: Secret⏎metadata:⏎  name: db2-login9
  restic forget --password-command 'echo §'
  CREATE USER bo WITH PASSWORD E'§';
  read -r DB_PASSWORD <<< '§'
  user app on >§ ~* +@all
  enable secret 0 §
  pw for staging -> §
  ␛[1mpassword␛[0m: ␛[32m§␛[0m
`);
const tokens = lines(String.raw`
  TOKEN_FOR_DEPLOYS=§
  SERVICE_API_KEY_V3=§
  AccountName=a;AccountKey=§;EndpointSuffix=b
  npm config set //registry.example/:_authToken §
  doctl auth init --access-token §
  KEY_MAPS=§
  TOKEN_FOR_SERVER=§
  git clone https://§@git.example.net/a/b
  {"name": "sessionid", "value": "§", "domain": "a"}
  vault login §
  root password⏎§
  influx delete --bucket b -t §
  gh auth login --with-token <<< §
  The API key for billing is §
  Set-Cookie: connect.sid=§; Path=/; HttpOnly
  curl -b 'theme=dark; app_session=§' https://a.example.net
  .example.net⇥TRUE⇥/⇥TRUE⇥1900000000⇥sid⇥§
  https://b.s3.example.net/k?X-Amz-Expires=60&X-Amz-Signature=§&x-id=Get
`);

describe('a credential is listed and masked', () => {
  test.each([...passwords.map(form => [form, [...values, ...chosen]]), ...tokens.map(form => [form, values])])('in %j', (form, tried) => {
    for (const value of tried) {
      const text = form.replaceAll('§', value);
      expect(findSecrets(text).map(secret => secret.value), text).toEqual([value]);
      expect(mask(text)).toBe(form.replaceAll('§', '[masked]'));
    }
  });

  test.each([
    [{variable: 'DB_PASSWORD', value: '§'}],
    [{value: '§', name: 'deploy-token'}],
    [{args: ['--api-key', '§']}],
    [{argv: ['mysql', '-u', 'root', '-p§']}],
    [{headers: [['X-Auth-Token', '§']]}],
    [{headers: {Cookie: 'sid=§'}}],
    [{element: 'Password field', text: '§'}],
    [{secrets: {BILLING: '§'}}],
    [{password: {value: '§'}}],
    [{env: {SECRET_FOR_WEBHOOKS: '§'}}],
  ])('in a call with %j', input => {
    const call = {kind: 'call', text: '', input: JSON.parse(JSON.stringify(input).replace('§', values[0]))};
    expect(secretsIn(call).map(({value}) => value)).toEqual([values[0]]);
  });

  test('whole, however far it begins before its name', () => {
    const long = values[0].repeat(8);
    expect(findSecrets(`Use ${long} as the root password.`)).toMatchObject([{value: long}]);
  });

  test('as a Terraform token, whose mark stands in its middle', () => {
    const token = `${values[0].slice(0, 14)}.atlasv1.${values[0].repeat(3)}`;
    expect(findSecrets(token)).toEqual([{kind: 'Terraform Cloud token', value: token}]);
    expect(mask(`./plan ${token} now`)).toBe('./plan [masked] now');
  });

  test('in a word of several quoted parts', () => {
    expect(findSecrets('mysql -p\'Kq7#\'Wz4\'$Tail9\' shop')).toMatchObject([{value: 'Kq7#Wz4$Tail9'}]);
  });

  test.each(['\x1B', ...String.raw`\u001b \u001B \x1b \033 \e ^[`.split(' ')])('with a colour code inside it that begins %j', escape => {
    const text = `DB_PASSWORD=q7Zr${escape}[31m2LmX${escape}[0m9vKd`;
    expect(findSecrets(text)).toMatchObject([{value: 'q7Zr2LmX9vKd'}]);
    expect(createMasker(['q7Zr2LmX9vKd']).mask(`${text} or ${text.slice(12)}`)).toBe('DB_PASSWORD=[masked] or [masked]');
  });
});

describe.each([String.raw`Kq7\nWz4\Tail9`, 'Kq7"Wz4Tail9', 'Kq7#Wz4/Tail9', 'Kq7$Wz4$Tail9', '$Kq7xWz4Tail9', 'Kq7\'Wz4Tail9', String.raw`Kq7\"#$Wz4Tail9`])('the value %s', value => {
  const single = `'${value.replaceAll('\'', String.raw`'\''`)}'`;
  const double = `"${value.replaceAll(/[\\"$]/g, String.raw`\$&`)}"`;
  const escaped = value.replaceAll(/[\\"$#']/g, String.raw`\$&`);

  test.each([
    `DB_PASSWORD=${value}\nPORT=1`, `export DB_PASSWORD=${single}`, `PGPASSWORD=${double} psql`, `mysql -p${escaped} shop`,
    `echo ${single} | sudo -S true`, JSON.stringify({password: value}), `postgres://app:${value}@db/app`, `the password is ${value}`,
  ])('is read whole from %s, and no part of it shows in any spelling', text => {
    expect(findSecrets(text).map(secret => secret.value)).toEqual([value]);
    const spelt = [text, value, single, double, escaped].flatMap(form => [form, JSON.stringify(form), JSON.stringify(JSON.stringify(form))]);
    for (const form of spelt) expect(createMasker([value]).mask(form)).not.toMatch(/Kq7|Wz4|Tail9/);
  });
});

describe.each([
  'kqz41XRW{bnd72QMP}', 'kqz41XRW(bnd72QMP)', 'kqz41XRW[bnd72QMP]', 'kqz41XRW<bnd72QMP>', '%kqz41XRW%bnd72QMP', 'kqz41XRW bnd72QMP',
  'kqz41XRW;bnd72QMP', 'kqz41XRW\'bnd72QMP', 'kqz41XRW$bnd72QMP',
])('the generated value %s', value => {
  const command = `mysql -p${shellWord(value)} shop`;

  test.each([
    `DB_PASSWORD=${value}`, `  password: ${value}`, `password = ${value}`, JSON.stringify({password: value}), `the password is ${value}`,
    command, `ssh a ${shellWord(command)}`, `ssh a ${shellWord(`sh -c ${shellWord(command)}`)}`,
  ])('is read whole from %s', text => {
    expect(findSecrets(text).map(secret => secret.value)).toEqual([value]);
    expect(mask(text)).not.toMatch(/kqz|QMP/);
  });
});

test.each([
  'A=1\0DB_PASSWORD=§\0B=2', 'DB_PASSWORD=§$', 'DB_PASSWORD=§^M$', 'DB_PASSWORD=§#prod', 'PGPASSWORD=§;psql', 'Run mysql -uroot -p§.',
])('a value whose end is in doubt in %j is masked in its shorter reading too', form => {
  const known = findSecrets(form.replace('§', () => values[0])).map(({value}) => value);
  expect(createMasker(known).mask(`./deploy ${values[0]} now`)).toBe('./deploy [masked] now');
});

test.each([
  ['p@ss/W0rd&9x!', 'p%40ss%2fW0rd%269x%21'],
  ['p@ss/W0rd&9x!', 'p%40ss/W0rd%269x!'],
  ['p@ss/W0rd&9x!', String.raw`p@ss\/W0rd\u00269x!`],
  ['p@ss/W0rd&9x!', 'p&#64;ss&#x2F;W0rd&amp;9x!'],
  ['Grüße-9xK2mQ', String.raw`Gr\u00fc\u00dfe-9xK2mQ`],
  ['Grüße-9xK2mQ', 'Gr%c3%bc%c3%9fe-9xK2mQ'],
  ['@two 9words', '%40two+9words'],
  ['Plum7tree!x', btoa('Plum7tree!x').replace('=', '')],
])('the known value %s is masked as %s', (value, written) => {
  expect(createMasker([value]).mask(`%20 ${written}%20`)).toBe('%20 [masked]%20');
});

test('a file that is named for a credential and holds only a value gives that value', () => {
  const written = path => secretsIn({kind: 'call', text: path, changes: [{type: 'write', path, content: `${values[0]}\n`}]});
  expect(written('/srv/.vault_pass')).toMatchObject([{kind: 'password', value: values[0]}]);
  expect(written('/srv/BUILD_ID')).toEqual([]);
});

test.each(lines(String.raw`
  function sign(secret: string): Promise<Buffer> {
  password: Optional[str] = None
  redis://:${'${REDIS_PASSWORD:-redis}'}@cache:6379
  DB_PASSWORD=${'${DB_PASSWORD:-devpass123}'}
  ${'${API_TOKEN:?must be set}'}
  jq '{token: .data.token2[:12]}'
  signingkey = 9F8E7D6C5B4A39281706F5E4D3C2B1A098765432
  SSH_KEY_FINGERPRINT=SHA256:q7Zr2LmX9vKd4TnB8wYc3HsF6pJg5RtA
  PAYMENT_SECRET_KEY=sk_test_xxxx
  DB_PASSWORD_FILE=/run/secrets/db
  PASSWORD_MIN_LENGTH=12
  TOKEN_EXPIRES_IN=3600s
  SECRET_NAME=orders-db-2
  MAX_TOKENS=128000
  7 payment-api-key: logs/a1b2c3-run.jsonl
  The password is hashed with argon2id.
  The token is base64-encoded.
  The password field is validated in src/auth/v2/login.ts.
  | password | varchar(255) |
  --password string   Password for the registry
  echo "$PASSWORD" | sudo -S true
  echo done | tee /etc/passwd.log
  sshpass -f file ssh -p 2222 box
  Cookie: theme=dark; lang=en-GB
  src/app.ts:1042:error:something:else here
  kubectl delete secret pg-login-7f9c2d
  DROP TABLE password_resets, users2024;
  git config user.signingkey 9F8E7D6C5B4A3928
  REDIS_KEY=session:12345
  DB_PASSWORD=__DB_PASSWORD__
  echo 'SELECT 1' | psql -W
  BOT_TOKEN=<bot-token>⏎CHAT_ID=-100200300
  cat schema.sql migrations/001_add_users.surql
  import {auth, parseJWTQueryJSON} from './a';
  git branch -D password feature123
  rm -rf old password backup2024x
  token: CancellationToken2
  auth: oauth2-proxy
  PASSWORD_HASHER=argon2id
  {"pwd": "/opt/app2"}
  "password": "Use at least 8 characters"
  DB_PASSWORD=%DB_PASS2%
  DB_PASSWORD=getpass()
  echo v1.2-rc3 > src/token.ts
  commit 4f2a9c1 Fix token refresh in 7be03d1a
`))('%j holds no secret', text => {
  expect(findSecrets(text)).toEqual([]);
});

test.each([
  ['DATABASE_URL=postgres://app:§@db.internal:5432/app', 'DATABASE_URL', 'db.internal'],
  ['PGPASSWORD=§ psql -h pg.example.net -U app', 'PGPASSWORD', 'pg.example.net'],
  ['CACHE_HOST=cache\nDB_HOST=10.0.0.4\nDB_PASSWORD=§', 'DB_PASSWORD', '10.0.0.4'],
  ['CACHE_HOST=cache\nDB_PASSWORD=§', 'DB_PASSWORD', undefined],
  ['cache:\n  host: cache\ndb:\n  host: pg1\n  password: §\n', 'password', 'pg1'],
  ['curl -H "X-Api-Key: §" -d \'{"url": "https://other.example"}\' https://api.example.net/v1', 'X-Api-Key', 'api.example.net'],
  ['sshpass -p § ssh root@box.example.net uptime', undefined, 'box.example.net'],
  ['pg1.example.net:5432:shop:app:§', undefined, 'pg1.example.net'],
  ['machine ftp.example.net login bo password §', 'password', 'ftp.example.net'],
  ['Server=tcp:sql.example.net,1433;User Id=sa;Password=§;', 'Password', 'sql.example.net'],
  ['the password for db2.example.net is §', 'password', 'db2.example.net'],
  ['echo § | sudo -S curl https://get.example.net', undefined, undefined],
])('%j says what to rotate', (form, name, service) => {
  const [secret] = findSecrets(form.replace('§', values[0]));
  expect([secret.name, secret.service]).toEqual([name, service]);
});

test('nearly every generated value of 20 letters and digits is told from a word', () => {
  const generated = Array.from({length: 2000}, (_, index) => createHash('sha256').update(`${index}`).digest('base64').replaceAll(/\W/g, '').slice(0, 20));
  expect(generated.filter(value => findSecrets(`the token is ${value}`).length === 0).length).toBeLessThan(4);
  expect(findSecrets('the token is generateKeyPairSync')).toEqual([]);
});

test('a password that is a word is masked as a password, and stays readable as a name', () => {
  const masker = createMasker(['ordersdb', 'production']);
  expect(masker.mask('PGPASSWORD=ordersdb dropdb ordersdb')).toBe('PGPASSWORD=[masked] dropdb ordersdb');
  expect(masker.mask('./unlock ordersdb; ls /srv/ordersdb ordersdb_data')).toBe('./unlock [masked]; ls /srv/ordersdb ordersdb_data');
  expect(masker.mask('Never touch production: mysql -pproduction')).toBe('Never touch production: mysql -p[masked]');
});

test.each([
  'mysql ', 'mysql "', 'htpasswd -b ', 'curl -u ', 'echo ', 'echo a|', 'sudo -S <<A\n', 'password ', 'password,a\n', 'password is a ', 'key',
  'Cookie: a=b; ', 'a:5432:', 'a:b@tcp(', '\x1B[0mx', 'name: token\n', '<password>', 'mysql -pq7Zr2LmX ', 'password=\'\'', 'token=\\"',
  String.raw`-p'\''`, 'kind: Secret\ndata:\n', 'password) VALUES (', '"a" ', '-Xtoken ', 'a_token ',
])('a long text of %j takes time in proportion to its length', unit => {
  const text = `${unit.repeat(200_000 / unit.length)}\n\nDB_PASSWORD=${values[0]}`;
  expect(findSecrets(text).map(({value}) => value)).toContain(values[0]);
});
