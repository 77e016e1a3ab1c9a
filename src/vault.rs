//! Keeps Aadhaar and account numbers secret.
//!
//! Records hold a token, by which numbers compare. The number itself is stored apart, encrypted.
//! Both come from a random data key, which the database holds encrypted under the secret key.

use std::collections::HashMap;
use std::str::FromStr;

use anyhow::{Context, anyhow};
use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, KeyInit, Nonce};
use hmac::{Hmac, Mac};
use secrecy::{ExposeSecret, SecretBox};
use serde::{Deserialize, Serialize};
use sha2::Sha256;
use sqlx::{PgConnection, PgExecutor, PgPool};

use crate::error::Result;
use crate::values::{SecretNumber, Token};

const NONCE_BYTES: usize = 12;

pub struct SecretKey(SecretBox<[u8; 32]>);

impl FromStr for SecretKey {
    type Err = anyhow::Error;

    fn from_str(digits: &str) -> anyhow::Result<Self> {
        let mut key = Box::new([0; 32]);
        hex::decode_to_slice(digits.trim(), key.as_mut_slice()).map_err(|_| {
            anyhow!("the secret key must be 64 hex digits; `openssl rand -hex 32` makes one")
        })?;
        Ok(Self(SecretBox::new(key)))
    }
}

impl SecretKey {
    fn wrap(&self, data_key: &[u8]) -> anyhow::Result<Vec<u8>> {
        let nonce: [u8; NONCE_BYTES] = rand::random();
        let ciphertext = ChaCha20Poly1305::new(self.0.expose_secret().into())
            .encrypt(&nonce.into(), data_key)?;
        Ok([&nonce[..], &ciphertext].concat())
    }

    fn unwrap(&self, wrapped: &[u8]) -> anyhow::Result<Vec<u8>> {
        let (nonce, ciphertext) = wrapped
            .split_first_chunk::<NONCE_BYTES>()
            .context("the stored data key is damaged")?;
        let data_key =
            ChaCha20Poly1305::new(self.0.expose_secret().into()).decrypt(nonce.into(), ciphertext);
        data_key.map_err(|_| anyhow!("the secret key is not the one that protects this database; set PRAMANA_SECRET_KEY to the original"))
    }
}

/// Puts the data key under a new secret key. Doing so again changes nothing.
pub async fn rewrap(pool: &PgPool, old: &SecretKey, new: &SecretKey) -> anyhow::Result<()> {
    let mut transaction = pool.begin().await?;
    let wrapped: Option<Vec<u8>> = sqlx::query_scalar("SELECT wrapped_key FROM state FOR UPDATE")
        .fetch_one(&mut *transaction)
        .await?;
    let wrapped =
        wrapped.context("this database has never been served, so it has no key to change")?;
    let data_key = new.unwrap(&wrapped).or_else(|_| old.unwrap(&wrapped))?;
    sqlx::query("UPDATE state SET wrapped_key = $1")
        .bind(new.wrap(&data_key)?)
        .execute(&mut *transaction)
        .await?;
    Ok(transaction.commit().await?)
}

/// 256 random bits, as 64 hex digits.
pub fn random_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Sealed {
    pub token: Token,
    #[serde(with = "serde_bytes")]
    pub ciphertext: Vec<u8>,
}

pub struct Vault {
    hasher: Hmac<Sha256>,
    cipher: ChaCha20Poly1305,
}

impl Vault {
    /// Makes the data key if the database has none, and fails if `secret` does not open it.
    pub async fn open(pool: &PgPool, secret: &SecretKey) -> anyhow::Result<Self> {
        let statement = sqlx::query_scalar(
            "UPDATE state SET wrapped_key = coalesce(wrapped_key, $1) RETURNING wrapped_key",
        );
        let wrapped: Vec<u8> = statement
            .bind(secret.wrap(&rand::random::<[u8; 64]>())?)
            .fetch_one(pool)
            .await?;
        let data_key = secret.unwrap(&wrapped)?;
        let (hashing_key, encryption_key) = data_key.split_at(32);
        Ok(Self {
            hasher: Hmac::new_from_slice(hashing_key)?,
            cipher: ChaCha20Poly1305::new_from_slice(encryption_key)?,
        })
    }

    pub fn token(&self, number: &SecretNumber) -> Token {
        Token::new(number.last_four(), &self.hash(number.expose()))
    }

    pub fn seal(&self, number: &SecretNumber) -> Sealed {
        self.encrypt(self.token(number), number.expose())
    }

    /// For a cell that could not be read, and may hold a secret number all the same.
    pub fn seal_unreadable(&self, written: &str) -> Sealed {
        self.encrypt(Token::new(0, &self.hash(written)), written)
    }

    pub fn hash(&self, text: &str) -> [u8; 32] {
        self.hasher
            .clone()
            .chain_update(text)
            .finalize()
            .into_bytes()
            .into()
    }

    /// No text starts with this byte, so nobody can get a signature by having the service hash their own.
    pub fn sign(&self, text: &str) -> Vec<u8> {
        let signed = self.hasher.clone().chain_update([0xff]).chain_update(text);
        signed.finalize().into_bytes()[..16].into()
    }

    /// The texts behind these tokens, as they were sealed.
    pub async fn reveal(
        &self,
        db: impl PgExecutor<'_>,
        tokens: &[Token],
    ) -> Result<HashMap<Token, String>> {
        let query = sqlx::query_as(
            "SELECT wanted, ciphertext
             FROM unnest($1::bytea[]) AS wanted JOIN vault ON token = encode(wanted, 'hex')::uuid",
        );
        let sealed: Vec<([u8; 16], Vec<u8>)> = query
            .bind(tokens.iter().map(Token::as_bytes).collect::<Vec<_>>())
            .fetch_all(db)
            .await?;
        let open = |(token, ciphertext): ([u8; 16], Vec<u8>)| {
            let text = self
                .cipher
                .decrypt(&nonce_of(Token(token)), ciphertext.as_slice())
                .context("a vault entry is damaged")?;
            Ok((
                Token(token),
                String::from_utf8(text).context("a vault entry is not text")?,
            ))
        };
        sealed.into_iter().map(open).collect()
    }

    fn encrypt(&self, token: Token, text: &str) -> Sealed {
        let ciphertext = self.cipher.encrypt(&nonce_of(token), text.as_bytes());
        Sealed {
            token,
            ciphertext: ciphertext.expect("a cell is far below the cipher's size limit"),
        }
    }
}

/// The nonce is part of the text's keyed hash, as in SIV modes: it repeats only for the same text.
fn nonce_of(token: Token) -> Nonce {
    Nonce::from_fn(|index| token.0[token.0.len() - NONCE_BYTES + index])
}

pub async fn store(connection: &mut PgConnection, sealed: &[Sealed]) -> Result<()> {
    sqlx::query(
        "INSERT INTO vault
         SELECT encode(token, 'hex')::uuid, ciphertext FROM unnest($1, $2) AS sealed (token, ciphertext)
         ORDER BY 1 ON CONFLICT DO NOTHING",
    )
    .bind(sealed.iter().map(|sealed| sealed.token.as_bytes()).collect::<Vec<_>>())
    .bind(sealed.iter().map(|sealed| sealed.ciphertext.as_slice()).collect::<Vec<_>>())
    .execute(connection)
    .await?;
    Ok(())
}
