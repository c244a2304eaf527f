apiVersion: v2
name: shop
description: An ordinary service, whose settings are kept for a rollback
version: 1.0.0
